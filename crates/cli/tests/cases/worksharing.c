/* Sections, single with copyprivate, critical, scans and conditional lastprivate, back to back in one region. */
#include "case.h"
enum { N = 40 };
int main(void) {
  int team = omp_get_max_threads();
  for (int round = 0; round < 100; round++) {
    int sections[3] = {0}, guarded = 0, running = 0, prefix[N], last = -1;
    long double wide = 0;
#pragma omp parallel
    {
      int token = -1;
#pragma omp sections nowait
      {
        sections[0]++;
#pragma omp section
        sections[1]++;
#pragma omp section
        sections[2]++;
      }
#pragma omp single copyprivate(token)
      token = round;
      CHECK(token == round);
#pragma omp critical(outer)
#pragma omp critical
      guarded++;
#pragma omp atomic
      wide += 1;
#pragma omp for reduction(inscan, + : running)
      for (int i = 0; i < N; i++) {
        running += i;
#pragma omp scan inclusive(running)
        prefix[i] = running;
      }
#pragma omp for schedule(dynamic) lastprivate(conditional : last)
      for (int i = 0; i < N; i++)
        if (i <= round % N) last = i;
    }
    CHECK(sections[0] == 1 && sections[1] == 1 && sections[2] == 1);
    CHECK(guarded == team && wide == team && last == round % N);
    for (int i = 0; i < N; i++) CHECK(prefix[i] == i * (i + 1) / 2);
  }
  return ok();
}
