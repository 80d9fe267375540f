/* A league on the host shares a loop between its teams, within their thread limit. */
#include "case.h"
int main(void) {
  for (int round = 0; round < 50; round++) {
    int hits[100] = {0}, teams = 0;
#pragma omp teams num_teams(3) thread_limit(2) reduction(+ : teams)
    {
      teams += 1 << omp_get_team_num();
#pragma omp distribute parallel for
      for (int i = 0; i < 100; i++) CHECK(omp_get_num_threads() <= 2 && omp_get_num_teams() == 3), hits[i]++;
    }
    CHECK(teams == 7 && omp_get_num_teams() == 1);
    for (int i = 0; i < 100; i++) CHECK(hits[i] == 1);
  }
  return ok();
}
