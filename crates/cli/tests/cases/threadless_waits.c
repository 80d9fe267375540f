/* No thread can start, and members wait for each other through the runtime: they must take turns on the one thread. */
#include "case.h"
enum { COUNT = 40 };

#define ORDERED(...)                                                    \
  {                                                                     \
    int next = 0;                                                       \
    OMP(parallel for ordered num_threads(team) schedule(__VA_ARGS__))   \
    for (int i = 0; i < COUNT; i++) {                                   \
      OMP(ordered) CHECK(next++ == i && omp_get_num_threads() == team); \
    }                                                                   \
    CHECK(next == COUNT);                                               \
  }

static void doacross(int team) {
  int depth[COUNT] = {0};
#pragma omp parallel for ordered(1) num_threads(team) schedule(static, 1)
  for (int i = 1; i < COUNT; i++) {
#pragma omp ordered depend(sink : i - 1)
    depth[i] = depth[i - 1] + 1;
#pragma omp ordered depend(source)
  }
  CHECK(depth[COUNT - 1] == COUNT - 1);
}

static void lock_across_barrier(int team, int owner) {
  omp_lock_t lock;
  omp_init_lock(&lock);
  int passed = 0;
#pragma omp parallel num_threads(team)
  {
    int owns = omp_get_thread_num() == owner;
    if (owns) omp_set_lock(&lock);
#pragma omp barrier
    if (!owns) omp_set_lock(&lock);
    CHECK(owns == (passed++ == 0));
    omp_unset_lock(&lock);
  }
  CHECK(passed == team);
  omp_destroy_lock(&lock);
}

int main(void) {
  int team = omp_get_max_threads() + 1;
  for (int owner = 0; owner < team; owner++) {
    ORDERED(static, 1)
    ORDERED(dynamic, 3)
    doacross(team);
    lock_across_barrier(team, owner);
  }
  return ok();
}
