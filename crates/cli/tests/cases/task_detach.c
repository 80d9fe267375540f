/* A detached task's successor runs only once its event is fulfilled: by a task, a peer or a thread outside the team. */
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
static _Atomic(omp_event_handle_t) pending;
static atomic_int fulfilled;
static void *fulfil(void *unused) {
  omp_event_handle_t event;
  while (!(event = atomic_exchange(&pending, 0))) {}
  fulfilled = 1;
  omp_fulfill_event(event);
  return unused;
}
static void by_task(void) {
#pragma omp task
  fulfil(0);
}

#define DETACH(then, peer)                           \
  EACH_ROUND {                                       \
    int followed = fulfilled = 0;                    \
    OMP(parallel num_threads(with_peers()))          \
    if (LATE && omp_get_thread_num() == 0) {         \
      omp_event_handle_t event;                      \
      OMP(task detach(event) depend(out : followed)) \
      CHECK(!followed);                              \
      OMP(task depend(inout : followed))             \
      followed = fulfilled;                          \
      pending = event;                               \
      then;                                          \
    } else if (LATE && omp_get_thread_num() == 1)    \
      peer;                                          \
    CHECK(followed == LATE);                         \
  }

static void *fulfil_later(void *unused) { return usleep(2000), fulfil(unused); }
static void by_outsider(void) {
  pthread_t outsider;
  CHECK(pthread_create(&outsider, 0, fulfil_later, 0) == 0 && pthread_detach(outsider) == 0);
}

int main(void) {
  DETACH(by_task(), (void)0)
  DETACH((void)0, fulfil(0))
  DETACH(by_outsider(), (void)0)
  return ok();
}
