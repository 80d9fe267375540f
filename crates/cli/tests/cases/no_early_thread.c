/* Until its first region a program has one thread, as sandboxes and unshare require, whatever else it has called. */
#include "proc.h"
int main(void) {
  omp_lock_t lock;
  int done = 0;
  CHECK(thread_count() == 1);
  omp_set_num_threads(omp_get_max_threads() + 1);
  CHECK(omp_get_num_procs() > 0 && omp_get_wtime() >= 0 && !omp_in_parallel());
  omp_init_lock(&lock), omp_set_lock(&lock), omp_unset_lock(&lock);
#pragma omp task shared(done)
  done = 1;
#pragma omp taskwait
#pragma omp barrier
  usleep(20000);
  CHECK(done && thread_count() == 1);
  roll_call(omp_get_max_threads());
  return ok();
}
