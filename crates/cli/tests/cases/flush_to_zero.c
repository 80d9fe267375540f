/* Members start with their opener's flush-to-zero and denormals-are-zero modes, carried or not. */
#include "case.h"
#include <float.h>
#include <pmmintrin.h>
static volatile double least_normal = DBL_MIN, denormal = DBL_MIN / 4;

static OPAQUE int flushes(void) {
  /* By its bits, since a comparison would itself take a denormal for zero. */
  union { double value; unsigned long bits; } half = {least_normal / 2};
  return half.bits == 0 && denormal * 1e300 == 0;
}
static int (*volatile pointer)(void) = flushes;

int main(void) {
  CHECK(!flushes());
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
  EACH_ROUND {
#pragma omp parallel num_threads(with_peers())
    CHECK(flushes());
#pragma omp parallel num_threads(with_peers())
    CHECK(pointer());
  }
  CHECK(flushes());
  return ok();
}
