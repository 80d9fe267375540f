/* Launches one region 100 times, then 10 times in each of two children, then once more. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile int sink;

__attribute__((noinline, noclone)) void work(int launches) {
  for (int launch = 0; launch < launches; launch++) {
#pragma omp parallel num_threads(2)
    sink = 1;
  }
}

int main(void) {
  work(100);
  for (int child = 0, status; child < 2; child++) {
    if (fork() == 0) work(10), exit(0);
    if (wait(&status) < 0 || status != 0) return 1;
  }
  work(1);
  return 0;
}
