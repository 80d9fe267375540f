/* Members that have no code of their own to run in a region still run its tasks. */
#include "proc.h"
#include <stdatomic.h>
static atomic_int arrived, members;

/* Neither of two tasks ends before the other has begun. */
static OPAQUE void meet(void) {
  members |= 1 << omp_get_thread_num();
  arrived++;
  EVENTUALLY(arrived == 2);
}
static OPAQUE void pass(void) { arrived++; }
static void (*volatile body)(void);

static OPAQUE void make_tasks(void) {
  for (int task = 0; task < 2; task++) OMP(task) body();
}
static void (*volatile maker)(void) = make_tasks;
static volatile int one = 1;

static void expect(int shared) {
  CHECK(arrived == 2 && (!shared || __builtin_popcount(members) == 2));
  arrived = members = 0;
}

int main(void) {
  EACH_ROUND {
    body = LATE ? meet : pass;
#pragma omp parallel master taskloop num_threads(with_peers()) grainsize(1)
    for (int i = 0; i < 2; i++) body();
    expect(LATE);

    int count = one;
#pragma omp parallel for num_threads(with_peers())
    for (int i = 0; i < count; i++) maker();
    expect(LATE);
  }
  return ok();
}
