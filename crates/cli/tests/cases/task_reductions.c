/* Task reductions over groups, regions, loops and taskloops, and the shapes that a taskloop promises. */
#include "case.h"
#include <stdatomic.h>
enum { N = 100, SUM = N * (N - 1) / 2 };
static volatile unsigned long long top = -1;

static void reductions(void) {
  long group = 0, region = 0, loop = 0;
#pragma omp parallel reduction(task, + : region)
  {
#pragma omp task in_reduction(+ : region)
    region++;
#pragma omp single
#pragma omp taskgroup task_reduction(+ : group)
    for (int i = 0; i < N; i++) {
#pragma omp task in_reduction(+ : group)
#pragma omp task in_reduction(+ : group)
      group += i;
    }
#pragma omp for reduction(task, + : loop) schedule(dynamic, 9)
    for (int i = 0; i < N; i++) {
#pragma omp task in_reduction(+ : loop)
      loop += i;
    }
  }
  CHECK(group == SUM && loop == SUM && region == omp_get_max_threads());
}

static void taskloops(void) {
  long sum = 0, last = 0, fresh = 1;
  atomic_int tasks = 0;
  unsigned long long end = top;
#pragma omp taskloop reduction(+ : sum) grainsize(7) lastprivate(last)
  for (long i = N - 1; i >= 0; i--) sum += i, last = i - 5;
  CHECK(sum == SUM && last == -5);
#pragma omp taskloop num_tasks(6) firstprivate(fresh) shared(tasks) nogroup
  for (unsigned long long i = end - N; i < end; i++) tasks += fresh, fresh = 0;
#pragma omp taskwait
  CHECK(tasks == 6);
#pragma omp taskloop reduction(+ : sum)
  for (unsigned long long i = end; i < top; i++) sum++;
  CHECK(sum == SUM);
}

int main(void) {
  for (int round = 0; round < 40; round++) {
    reductions();
#pragma omp parallel master
    taskloops();
  }
  return ok();
}
