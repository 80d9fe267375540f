/* A library that sets and uses its own team size. */
#include <omp.h>
static volatile int last;
void set(int team) { omp_set_num_threads(team), last = team; }
/* The return address that the runtime sees is the caller's, in another module. */
void set_by_tail_call(int team) { omp_set_num_threads(team); }
int promised(void) { return last = omp_get_max_threads(); }
int members(void) {
  int count = 0;
#pragma omp parallel reduction(+ : count)
  count++;
  return count;
}
