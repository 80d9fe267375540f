/* One thread forks while another opens regions. Children and grandchildren have working teams. libgomp hangs here. */
#include "case.h"
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
static atomic_int stop, ready;
static void *busy(void *unused) {
  while (!stop) roll_call(2);
  return unused;
}
static void descend(int generations) {
  int status;
  pid_t child = fork();
  if (child == 0) {
    for (int round = 0; round < 20; round++) roll_call(with_peers());
    /* This ends only if the child can still give a member its own thread. */
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) ready = generations;
    else while (ready != generations) {}
    if (generations > 1) descend(generations - 1);
    exit(0);
  }
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}
int main(void) {
  pthread_t other;
  CHECK(pthread_create(&other, 0, busy, 0) == 0);
  EACH_ROUND {
    roll_call(2);
    if (LATE) descend(2);
  }
  stop = 1;
  pthread_join(other, 0);
  return ok();
}
