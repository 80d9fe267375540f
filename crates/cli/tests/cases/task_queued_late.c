/* A member queues a task after its peers have gone to sleep at the region's end, and polls for it without running it.
   One of the sleepers must be woken. */
#include "proc.h"
#include <stdatomic.h>

#define QUEUED_BY(member)                         \
  for (int round = 0; round < 2; round++) {       \
    atomic_int done = 0;                          \
    int team = with_peers();                      \
    OMP(parallel num_threads(team))               \
    if (omp_get_thread_num() == (member)) {       \
      usleep(20000); /* Outlasts any spinning. */ \
      OMP(task shared(done)) done = 1;            \
      EVENTUALLY(done);                           \
    }                                             \
  }

int main(void) {
  QUEUED_BY(0)
  QUEUED_BY(team - 1)
  return ok();
}
