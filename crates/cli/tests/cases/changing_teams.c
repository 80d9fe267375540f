/* One region gets another team size at every launch, by clause, by call and by if. */
#include "case.h"
int main(void) {
  int most = omp_get_max_threads() + 3;
  EACH_ROUND roll_call(1 + round * 13 % most);
  EACH_ROUND {
    int team = 1 + round * 3 % 5, members = 0;
    omp_set_num_threads(team);
#pragma omp parallel if (round % 7) reduction(+ : members)
    {
      members += 1 << omp_get_thread_num();
      /* This is the member's own setting, and ends with the region. */
      CHECK(omp_get_max_threads() == team);
      omp_set_num_threads(100 + omp_get_thread_num());
#pragma omp barrier
      CHECK(omp_get_max_threads() == 100 + omp_get_thread_num());
    }
    CHECK(members == (round % 7 ? (1 << team) - 1 : 1) && omp_get_max_threads() == team);
  }
  return ok();
}
