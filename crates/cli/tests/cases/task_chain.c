/* Each task makes the next and ends. Finished ancestors must not pile up, in memory or on the stack. */
#include "proc.h"
/* Keeping as little as 32 bytes for each link would pass the limit. */
enum { LINKS = 300000, MOST_GROWTH_KB = 8 * 1024 };
static long steps;

static void step(long left) {
  steps++;
  if (left == 1) return;
#pragma omp task
  step(left - 1);
}

static void chains(long links) {
  steps = 0;
#pragma omp parallel
#pragma omp master
  step(links);
  CHECK(steps == links);
#pragma omp parallel
#pragma omp master
  {
#pragma omp taskgroup
    step(links);
    CHECK(steps == 2 * links);
  }
}

int main(void) {
  /* The threads and their stacks come first. */
  chains(1000);
  long before = kilobytes("VmHWM:");
  chains(LINKS);
  CHECK(kilobytes("VmHWM:") - before < MOST_GROWTH_KB);
  return ok();
}
