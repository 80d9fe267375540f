/* One member waits for another in a way that the runtime is not told of. */
#include "case.h"

/* The waker runs `arm` in an earlier region, then `wake` while the waiter runs `wait`. */
#define ONE_WAY(arm, wait, wake, waiter, waker, after_barrier) \
  EACH_ROUND {                                                 \
    int team = with_peers(), woken = 0;                        \
    if (LATE) {                                                \
      OMP(parallel num_threads(team))                          \
      if (omp_get_thread_num() == (waker)) arm;                \
    }                                                          \
    OMP(parallel num_threads(team)) {                          \
      int me = omp_get_thread_num();                           \
      if (after_barrier) { OMP(barrier) }                      \
      if (LATE && me == (waiter)) wait, woken++;               \
      if (LATE && me == (waker)) wake;                         \
      if (!after_barrier) { OMP(barrier) }                     \
    }                                                          \
    CHECK(woken == LATE && gettid() == getpid());              \
  }

#define EACH_WAY(arm, wait, wake)          \
  ONE_WAY(arm, wait, wake, 0, team - 1, 0) \
  ONE_WAY(arm, wait, wake, team - 1, 0, 0) \
  ONE_WAY(arm, wait, wake, 0, team - 1, 1) \
  ONE_WAY(arm, wait, wake, team - 1, 0, 1)
#define NOTHING (void)0
