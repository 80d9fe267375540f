/* One region runs 100,000 loops with no barrier, so one member may finish them all before another starts. */
#include "case.h"
enum { LOOPS = 100000 };
int main(void) {
  long sum = 0, singles = 0;
#pragma omp parallel reduction(+ : sum, singles)
  for (int loop = 0; loop < LOOPS; loop++) {
#pragma omp for schedule(dynamic) nowait
    for (int i = 1; i <= 3; i++) sum += i * loop;
    if (loop % 16 == 0) {
#pragma omp single nowait
      singles++;
    }
  }
  CHECK(sum == 3L * LOOPS * (LOOPS - 1) && singles == LOOPS / 16);
  return ok();
}
