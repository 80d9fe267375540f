/* pthread_create fails, and teams still have every member: in plain regions, and in those that want own threads. */
#include "case.h"
static OPAQUE int twice(int value) { return 2 * value; }
static int (*volatile pointer)(int) = twice;

#define FILL_SLOTS(value)                                                                 \
  EACH_ROUND {                                                                            \
    int slots[MOST_MEMBERS] = {0};                                                        \
    OMP(parallel num_threads(team)) {                                                     \
      int me = omp_get_thread_num();                                                      \
      OMP(barrier)                                                                        \
      slots[me] += 1 + (value);                                                           \
    }                                                                                     \
    for (int member = 0; member < team; member++) CHECK(slots[member] == 1 + 2 * member); \
  }

int main(void) {
  int team = omp_get_max_threads() + 2;
  EACH_ROUND roll_call(team);
  FILL_SLOTS(LATE && getppid() < 0 ? 0 : 2 * me)
  FILL_SLOTS(pointer(me))
  return ok();
}
