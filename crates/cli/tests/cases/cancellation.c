/* Cancelling a region, loop, sections or task group releases those who wait, and leaves the next launch whole. */
#include "case.h"
#include <stdatomic.h>
static void region(int team, int canceller) {
  atomic_int passed = 0;
#pragma omp parallel num_threads(team)
  {
#pragma omp barrier
#pragma omp cancel parallel if (omp_get_thread_num() == canceller)
#pragma omp barrier
    passed++;
  }
  CHECK(passed == (canceller < 0 ? team : 0));
}

/* The first member polls until the last one cancels. */
static void polling(int team, int cancel) {
  atomic_int after = 0;
#pragma omp parallel num_threads(team)
  {
#pragma omp for schedule(static, 1)
    for (int i = 0; i < team; i++) {
#pragma omp cancel for if (cancel && i == team - 1)
      while (cancel && i == 0) {
#pragma omp cancellation point for
      }
    }
#pragma omp sections
    {
#pragma omp section
      {
#pragma omp cancel sections if (cancel)
        CHECK(!cancel);
      }
    }
#pragma omp for schedule(dynamic) nowait
    for (int i = 0; i < 10; i++) after++;
  }
  CHECK(after == 10);
}

static void group(int team, int cancel) {
  int ran = 0;
#pragma omp parallel master num_threads(team)
#pragma omp taskgroup
  for (int task = 0; task < 5; task++) {
#pragma omp task depend(inout : ran)
    {
#pragma omp cancellation point taskgroup
      ran++;
#pragma omp cancel taskgroup if (cancel && task == 1)
    }
  }
  CHECK(ran == (cancel ? 2 : 5));
}

int main(void) {
  int team = with_peers();
  CHECK(omp_get_cancellation());
  EACH_ROUND region(team, LATE ? round / 20 % team : -1), polling(team, LATE), group(team, LATE);
  return ok();
}
