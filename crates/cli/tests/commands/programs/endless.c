/* Runs until it is killed: in short regions or, given an argument, in one. */
#include <unistd.h>
static volatile int sink;
int main(int count, char **arguments) {
  /* In case the test dies first. */
  alarm(150);
  for (;;) {
#pragma omp parallel num_threads(2)
    do sink = 1;
    while (count > 1);
  }
}
