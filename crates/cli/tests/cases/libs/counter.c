/* Counts each member's launches. Built with and without THREAD_LOCAL, aligned to put the region at one offset. */
#include <omp.h>
#ifdef THREAD_LOCAL
static __thread __attribute__((tls_model("initial-exec"))) int launches;
#define LAUNCHES launches
#else
static int launches[64];
#define LAUNCHES launches[me]
#endif
void count(int team, int *counts) {
#pragma omp parallel num_threads(team)
  {
    int me = omp_get_thread_num();
    counts[me] = ++LAUNCHES;
  }
}
