/* OMP_STACKSIZE=40M gives members more stack than their opener has, wherever they run. */
#include "case.h"
static OPAQUE int deep(void) {
  volatile char block[32 << 20];
  int touched = 0;
  for (long i = sizeof block - 1; i >= 0; i -= 4096) block[i] = 1, touched += block[i];
  return touched;
}
int main(void) {
  int team = with_peers();
  EACH_ROUND {
#pragma omp parallel num_threads(team)
    {
      int is_last = omp_get_thread_num() == team - 1;
      if (LATE && is_last) CHECK(deep() == 8192);
#pragma omp barrier
      if (LATE && is_last) CHECK(deep() == 8192);
    }
  }
  return ok();
}
