/* Tasks wait for each other, and a member for its task, with no scheduling point: idle members must take them up. */
#include "case.h"
#include <stdatomic.h>
static atomic_int arrived;
static void meet(int wait) {
  arrived++;
  while (wait && arrived < 2) {}
}

static void two_tasks(int wait) {
  for (int task = 0; task < 2; task++) {
#pragma omp task
    meet(wait);
  }
}
static void task_and_creator(int wait) {
#pragma omp task
  meet(wait);
  meet(wait);
}
/* By now the other members have reached the region's end, and may be asleep. */
static void after_a_pause(int wait) {
  if (wait) usleep(3000);
  task_and_creator(wait);
}

#define SPAWN(member, body)                           \
  EACH_ROUND {                                        \
    arrived = 0;                                      \
    OMP(parallel num_threads(team))                   \
    if (omp_get_thread_num() == (member)) body(LATE); \
    CHECK(arrived == 2);                              \
  }

int main(void) {
  int team = with_peers();
  SPAWN(0, two_tasks)
  SPAWN(0, task_and_creator)
  SPAWN(team - 1, task_and_creator)
  SPAWN(0, after_a_pause)
  return ok();
}
