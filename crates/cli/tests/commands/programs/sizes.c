/* One region at two sizes in turn, and one with an open schedule, with floating-point traps on. */
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>

static long values[40000];

__attribute__((noinline)) static void add(int n) {
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < n; i++) values[i] += values[i] % 7 + i;
}

__attribute__((noinline)) static long total(int n) {
  long sum = 0;
#pragma omp parallel for num_threads(2) schedule(runtime) reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += values[i];
  return sum;
}

int main(void) {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  long sum = 0;
  for (int step = 0; step < 1500; step++) {
    add(100);
    add(40000);
    sum ^= total(20000);
  }
  printf("%ld %d\n", sum, fetestexcept(FE_ALL_EXCEPT));
}
