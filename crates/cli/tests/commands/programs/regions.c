/* Three regions with known launch counts, of which only the first can be carried. Prints a sum that needs them all. */
#include <omp.h>
#include <stdio.h>
static long slots[3];
static __thread volatile long own;
static long one(void) { return 1; }
static long (*volatile pointer)(void) = one;

__attribute__((noinline)) void plain(void) {
#pragma omp parallel num_threads(3)
  slots[omp_get_thread_num()]++;
}

__attribute__((noinline)) void indirect(void) {
#pragma omp parallel num_threads(2)
  slots[omp_get_thread_num()] += pointer();
}

__attribute__((noinline)) void thread_state(void) {
#pragma omp parallel num_threads(2)
  slots[omp_get_thread_num()] += ++own;
}

int main(void) {
  for (int launch = 0; launch < 20011; launch++) plain();
  for (int launch = 0; launch < 37; launch++) indirect();
  for (int launch = 0; launch < 5; launch++) thread_state();
  printf("%ld\n", slots[0] + slots[1] + slots[2]);
  return 0;
}
