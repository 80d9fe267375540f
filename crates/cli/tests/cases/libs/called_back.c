/* A library that believes it is called from serial code. */
#include "../case.h"
static void is_alone(void) {
  CHECK(omp_get_thread_num() == 0 && omp_get_num_threads() == 1 && !omp_in_parallel() && omp_get_level() == 0);
}

void orphaned_constructs(void) {
  int sum = 0;
  is_alone();
#pragma omp for
  for (int i = 0; i < 10; i++) sum += i;
#pragma omp for schedule(dynamic)
  for (int i = 0; i < 10; i++) sum += i;
#pragma omp barrier
#pragma omp single
  sum += 10;
  CHECK(sum == 100);
}

void own_region(void) {
  int members = 0;
#pragma omp parallel reduction(+ : members)
  members += omp_get_level() == 1;
  CHECK(members == atoi(getenv("OMP_NUM_THREADS")));
  is_alone();
}
