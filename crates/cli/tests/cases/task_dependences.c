/* Tasks respect in, out, mutexinoutset, depend objects and taskwait with dependences. */
#include "case.h"
#include <stdatomic.h>
static void writers_and_readers(void) {
  int value = 0;
  atomic_int reads = 0;
  for (int step = 0; step < 10; step++) {
#pragma omp task shared(value, reads) depend(inout : value)
    CHECK(value++ == step && reads == 3 * step);
    for (int reader = 0; reader < 3; reader++) {
#pragma omp task shared(value, reads) depend(in : value)
      CHECK(value == step + 1), reads++;
    }
  }
#pragma omp taskwait depend(in : value)
  CHECK(value == 10);
#pragma omp taskwait
  CHECK(reads == 30);
}

static void one_at_a_time(void) {
  volatile int total = -1;
  omp_depend_t reads_total;
#pragma omp depobj(reads_total) depend(in : total)
#pragma omp task shared(total) depend(out : total)
  total = 0;
  for (int task = 0; task < 8; task++) {
#pragma omp task shared(total) depend(mutexinoutset : total)
    for (int i = 0; i < 200; i++) total = total + 1;
  }
#pragma omp task shared(total) depend(depobj : reads_total) if (0)
  CHECK(total == 1600);
#pragma omp depobj(reads_total) destroy
}

static int fibonacci(int n) {
  int a, b;
  if (n < 2) return n;
#pragma omp task shared(a) final(n < 4)
  a = fibonacci(n - 1);
#pragma omp task shared(b) untied
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

int main(void) {
  for (int round = 0; round < 40; round++) {
#pragma omp parallel
    {
#pragma omp single nowait
      writers_and_readers();
#pragma omp single nowait
      one_at_a_time();
#pragma omp single nowait
      CHECK(fibonacci(10) == 55);
    }
  }
  return ok();
}
