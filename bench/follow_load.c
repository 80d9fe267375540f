/* How many milliseconds the runtime takes to follow a load that leaves it one core, and to come back when it stops.
   A launch counts as parallel if the last member began before the first had ended. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STARTS_MS = 300, STOPS_MS = 600, ENDS_MS = 900, STEADY_MS = 20 };
static int launches[ENDS_MS], parallel[ENDS_MS];
static double began;

static int now_ms(void) { return (int)((omp_get_wtime() - began) * 1000); }

/* The time from `from` until launches are mostly of the wanted kind in each millisecond of a steady stretch. */
static int delay(int from, int to, int wanted) {
  for (int ms = from, steady = 0; ms < to; ms++) {
    steady = launches[ms] && (2 * parallel[ms] > launches[ms]) != wanted ? 0 : steady + 1;
    if (steady == STEADY_MS) return ms + 1 - STEADY_MS - from;
  }
  return to - from;
}

int main(void) {
  began = omp_get_wtime();
  for (int loop = 1; loop < omp_get_num_procs(); loop++)
    if (fork() == 0) {
      usleep(1000 * (STARTS_MS - now_ms()));
      while (now_ms() < STOPS_MS) {}
      _exit(0);
    }
  for (int ms; (ms = now_ms()) < ENDS_MS;) {
    volatile int first_ended = 0, overlapped = 0;
#pragma omp parallel
    {
      if (omp_get_thread_num() == omp_get_num_threads() - 1) overlapped = !first_ended;
      for (volatile int step = 0; step < 20000; step++) {}
      if (omp_get_thread_num() == 0) first_ended = 1;
    }
    launches[ms]++, parallel[ms] += overlapped;
  }
  while (wait(NULL) > 0) {}
  printf("start_ms %d\nstop_ms %d\n", delay(STARTS_MS, STOPS_MS, 0), delay(STOPS_MS, ENDS_MS, 1));
}
