/* A plain program for Clang and the sanitizers to build. It shares only atomic globals, because ThreadSanitizer
   cannot see an OpenMP runtime's synchronisation. */
#include "case.h"
#include <stdatomic.h>
static atomic_int team, seen[MOST_MEMBERS], sum;
int main(void) {
  team = omp_get_max_threads();
  for (int round = 1; round <= 100; round++) {
#pragma omp parallel
    {
      CHECK(omp_get_num_threads() == team);
      seen[omp_get_thread_num()]++;
#pragma omp for schedule(dynamic)
      for (int i = 0; i < 20; i++) {
        volatile char *block = malloc(i + 1);
        block[i] = i;
        sum += block[i];
        free((void *)block);
      }
    }
    CHECK(sum == 190 * round);
    for (int member = 0; member < team; member++) CHECK(seen[member] == round);
  }
  return ok();
}
