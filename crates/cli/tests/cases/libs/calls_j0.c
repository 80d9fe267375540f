/* A region whose only unusual callee seems to be libm's. */
#include <math.h>
static volatile double zero;
int library_calls_j0(int team, int use_it) {
  int sum = 0;
#pragma omp parallel num_threads(team) reduction(+ : sum)
  if (use_it) sum += j0(zero);
  return sum;
}
