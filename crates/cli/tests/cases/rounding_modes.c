/* Members start with their opener's rounding mode and keep their own across barriers and regions, in both units. */
#include "case.h"
#include <fenv.h>
static volatile double tiny = 1e-40;
static volatile long double long_tiny = 1e-40L;
static const int modes[] = {FE_DOWNWARD, FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD};

#define OBSERVED(tiny) \
  (1 + tiny > 1 ? FE_UPWARD : -1 - tiny < -1 ? FE_DOWNWARD : 1 - tiny < 1 ? FE_TOWARDZERO : FE_TONEAREST)
static OPAQUE int rounds_by(int mode) { return OBSERVED(tiny) == mode && OBSERVED(long_tiny) == mode; }
static int mode_of(int member, int round) { return round < QUIET ? FE_UPWARD : modes[(member + round / 20) % 4]; }

int main(void) {
  fesetround(FE_UPWARD);
  EACH_ROUND {
#pragma omp parallel num_threads(with_peers())
    {
      int me = omp_get_thread_num();
      CHECK(rounds_by(mode_of(me, round - 1)));
      if (LATE) fesetround(mode_of(me, round));
#pragma omp barrier
      CHECK(rounds_by(mode_of(me, round)));
      /* Now from its own thread. */
      if (round == ROUNDS - 5) CHECK(getppid() > -1 && rounds_by(mode_of(me, round)));
    }
    CHECK(rounds_by(mode_of(0, round)));
  }
  return ok();
}
