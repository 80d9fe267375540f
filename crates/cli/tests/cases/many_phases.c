/* A whole program in one region: many short phases, each reading what a neighbour wrote in the one before. */
#include "case.h"
int main(void) {
  int team = with_peers(), phases = 40000 / team, cells[2][MOST_MEMBERS] = {0};
#pragma omp parallel num_threads(team)
  for (int phase = 1, me = omp_get_thread_num(); phase <= phases; phase++) {
    cells[phase % 2][me] = phase;
#pragma omp barrier
    CHECK(cells[phase % 2][(me + phase) % team] == phase);
  }
  return ok();
}
