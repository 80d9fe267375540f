/* Teams nest three deep with different sizes, and each member knows its ancestors. Past the limit, a team is one. */
#include "case.h"
static void three_deep(int outer) {
  int seen[3][2][2] = {0};
#pragma omp parallel num_threads(outer)
  {
    int a = omp_get_thread_num();
#pragma omp parallel num_threads(2)
    {
      int b = omp_get_thread_num();
#pragma omp parallel num_threads(2)
      {
#pragma omp barrier
        CHECK(omp_get_level() == 3 && omp_get_active_level() == 2 + (outer > 1) && omp_get_team_size(1) == outer);
        CHECK(omp_get_ancestor_thread_num(1) == a && omp_get_ancestor_thread_num(2) == b);
        seen[a][b][omp_get_thread_num()]++;
      }
#pragma omp barrier
      CHECK(omp_get_thread_num() == b && seen[a][!b][0] == 1 && seen[a][!b][1] == 1);
    }
    CHECK(omp_get_thread_num() == a && omp_get_num_threads() == outer);
  }
}
int main(void) {
  omp_set_max_active_levels(3);
  for (int round = 0; round < 30; round++) three_deep(1 + round % 3);
  EACH_ROUND {
#pragma omp parallel
    if (LATE) roll_call(2 + omp_get_thread_num() % 2);
  }
  omp_set_max_active_levels(1);
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
  CHECK(omp_get_num_threads() == 1 && omp_get_level() == 2 && omp_get_active_level() == 1);
  return ok();
}
