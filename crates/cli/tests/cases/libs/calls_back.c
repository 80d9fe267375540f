/* A library whose members call code that it does not know, and which must leave their team as it was. */
#include "../case.h"
void each_member(int team, void (*callback)(void)) {
  int passed = 0;
#pragma omp parallel num_threads(team)
  {
    int me = omp_get_thread_num();
    callback();
    /* Peers that are not there must not be waited for. */
    if (me == team - 1) callback();
    CHECK(omp_get_thread_num() == me && omp_get_num_threads() == team);
#pragma omp for reduction(+ : passed)
    for (int i = 0; i < team; i++) passed++;
  }
  CHECK(passed == team);
}
