/* Each member has its own floating-point flags, from either unit, across barriers and regions. */
#include "case.h"
#include <fenv.h>
#include <float.h>
enum { WATCHED = FE_DIVBYZERO | FE_OVERFLOW };
static volatile double zero, sink[MOST_MEMBERS];
static volatile long double huge = LDBL_MAX, long_sink[MOST_MEMBERS];
static int flags_of(int member) { return (member & 1 ? FE_DIVBYZERO : 0) | (member % 3 ? FE_OVERFLOW : 0); }

int main(void) {
  int team = with_peers();
  feclearexcept(FE_ALL_EXCEPT);
  EACH_ROUND {
    int raised = round >= QUIET && round % 20 < 10;
    /* Nothing here but arithmetic. */
#pragma omp parallel num_threads(team)
    {
      int me = omp_get_thread_num();
      if (LATE && flags_of(me) & FE_DIVBYZERO) sink[me] = 1 / zero;
#pragma omp barrier
      if (LATE && flags_of(me) & FE_OVERFLOW) long_sink[me] = huge * huge;
    }
    CHECK(fetestexcept(WATCHED) == 0);
#pragma omp parallel num_threads(team)
    {
      int expected = raised ? flags_of(omp_get_thread_num()) : 0;
      CHECK(fetestexcept(WATCHED) == expected);
      if (round == QUIET + 5) CHECK(getppid() > -1 && fetestexcept(WATCHED) == expected);
      if (round % 20 == 9) feclearexcept(WATCHED);
    }
  }
  return ok();
}
