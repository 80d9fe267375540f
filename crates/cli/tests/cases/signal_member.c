/* A signal sent to a member's thread, by a peer or by itself, is handled there while the member waits for it. */
#include "case.h"
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
static atomic_int handled_by;
static void note(int number) { (void)number, handled_by = gettid(); }

#define SEND(from, to, send)                         \
  EACH_ROUND {                                       \
    handled_by = 0;                                  \
    OMP(parallel num_threads(team)) {                \
      int me = omp_get_thread_num();                 \
      OMP(barrier)                                   \
      if (LATE && me == (from)) CHECK(send == 0);    \
      if (LATE && me == (to)) while (!handled_by) {} \
    }                                                \
    CHECK(handled_by == (LATE ? threads[to] : 0));   \
  }

int main(void) {
  int team = with_peers(), last = team - 1;
  pid_t threads[MOST_MEMBERS];
  pthread_t handles[MOST_MEMBERS];
  signal(SIGUSR1, note);
  learn_threads(team, threads);
#pragma omp parallel num_threads(team)
  handles[omp_get_thread_num()] = pthread_self();
  SEND(0, last, pthread_kill(handles[last], SIGUSR1))
  SEND(last, 0, pthread_kill(handles[0], SIGUSR1))
  SEND(last, last, raise(SIGUSR1))
  return ok();
}
