/* What a schedule promises holds however uneven the work: rising order if monotonic, whole chunks, static owners. */
#include "case.h"
enum { N = 240 };
static int owner[N];
static OPAQUE void work(int i, int round) {
  for (volatile int k = 0; k < (round % 4 == 0 && i < N / 4 ? 1000 : 1); k++) {}
  owner[i] = omp_get_thread_num();
}

#define LOOP(rising, owners, ...)              \
  for (int round = 0; round < 60; round++) {   \
    OMP(parallel) {                            \
      int previous = -1;                       \
      OMP(for schedule(__VA_ARGS__) nowait)    \
      for (int i = 0; i < N; i++) {            \
        CHECK(!rising || i > previous);        \
        work(previous = i, round);             \
      }                                        \
    }                                          \
    for (int i = 0; i < N; i++) CHECK(owners); \
  }

int main(void) {
  int team = omp_get_max_threads();
  LOOP(1, owner[i] < team, monotonic : dynamic)
  LOOP(1, owner[i] < team, monotonic : guided)
  LOOP(1, owner[i] < team, monotonic : runtime)
  LOOP(0, owner[i] == owner[i - i % 7], dynamic, 7)
  omp_set_schedule(omp_sched_dynamic | omp_sched_monotonic, 5);
  LOOP(1, owner[i] == owner[i - i % 5], runtime)
  omp_set_schedule(omp_sched_static, 4);
  LOOP(1, owner[i] == i / 4 % team, runtime)
  return ok();
}
