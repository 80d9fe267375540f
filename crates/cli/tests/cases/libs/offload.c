/* Target constructs, which fall back to the host. */
#include "../case.h"
enum { N = 1000 };
void offload(void) {
  int hits[N] = {0}, teams[4] = {0}, members = 0;
  long sum = 0;
#pragma omp target data map(tofrom : hits)
  {
#pragma omp target
    for (int i = 0; i < N; i++) hits[i]++;
#pragma omp target teams distribute parallel for num_teams(3) reduction(+ : sum) map(tofrom : sum)
    for (int i = 0; i < N; i++) hits[i]++, sum += i;
#pragma omp target parallel for schedule(dynamic, 7)
    for (int i = 0; i < N; i++) hits[i]++;
  }
  for (int i = 0; i < N; i++) CHECK(hits[i] == 3);
  CHECK(sum == N * (N - 1) / 2);

#pragma omp target teams num_teams(4) map(tofrom : teams)
  teams[omp_get_team_num()] += omp_get_num_teams();
  for (int team = 0; team < 4; team++) CHECK(teams[team] == 4);

#pragma omp target parallel num_threads(3) reduction(+ : members) map(tofrom : members)
  members += 1 << omp_get_thread_num();
  CHECK(members == 7);
  roll_call(3);
}
