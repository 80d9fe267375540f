/* A loop's bound is behind a pointer that one member sets before a barrier. Nothing may follow the pointer earlier,
   however that member is chosen. */
#include "case.h"
#include <sys/mman.h>
static long count = 100, *unreadable;
long *bound;

#define SUM_AFTER(is_chosen)                                                                                           \
  do {                                                                                                                 \
    long sum = 0;                                                                                                      \
    bound = unreadable;                                                                                                \
    OMP(parallel num_threads(2) reduction(+ : sum)) {                                                                  \
      int roles[2] = {0, 1};                                                                                           \
      if (is_chosen) bound = &count;                                                                                   \
      OMP(barrier)                                                                                                     \
      OMP(for)                                                                                                         \
      for (long i = 0; i < *bound; i++) sum += i + roles[0];                                                           \
    }                                                                                                                  \
    CHECK(sum == count * (count - 1) / 2);                                                                             \
  } while (0)

int main(void) {
  unreadable = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int round = 0; round < 20; round++) {
    SUM_AFTER(roles[omp_get_thread_num()]);
    SUM_AFTER(omp_get_thread_num() == 1);
  }
  return ok();
}
