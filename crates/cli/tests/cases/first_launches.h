/* A first launch of each kind that has to know the loaded modules. None may wait for a lock of the loader's. */
#include "case.h"
#include <math.h>
static void count(int *calls) { __atomic_fetch_add(calls, 1, __ATOMIC_RELAXED); }
static void (*volatile unknown)(int *) = count;

static void first_launches(void) {
  int team = with_peers(), calls = 0;
  double roots[MOST_MEMBERS];
  roll_call(team);
  /* A slot to bind, and one to gate. */
  EACH_ROUND {
#pragma omp parallel num_threads(team)
    {
      roots[omp_get_thread_num()] = cbrt(round);
      if (round < 0) puts("never");
    }
  }
  CHECK(roots[team - 1] == roots[0]);
  /* A refusal, and so a dry run. */
  EACH_ROUND {
#pragma omp parallel for num_threads(team)
    for (int i = 0; i < 1; i++) unknown(&calls);
  }
  /* A task outside any region asks whose code it is. */
#pragma omp task shared(calls)
  count(&calls);
#pragma omp taskwait
  CHECK(calls == ROUNDS + 1);
}
