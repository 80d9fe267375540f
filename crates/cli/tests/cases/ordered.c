/* Ordered blocks run in the order of their iterations under every schedule, even when some iterations skip theirs. */
#include "case.h"
enum { N = 60 };
#define IN_ORDER(type, ...)                         \
  for (int round = 0; round < 20; round++) {        \
    type next = 0;                                  \
    OMP(parallel for ordered schedule(__VA_ARGS__)) \
    for (type i = 0; i < (type)n; i++)              \
      if (i % 3 != 1) {                             \
        OMP(ordered)                                \
        CHECK(i == next), next += i % 3 ? 1 : 2;    \
      }                                             \
    CHECK(next == N);                               \
  }
static volatile int n = N;
int main(void) {
  IN_ORDER(int, static)
  IN_ORDER(int, static, 1)
  IN_ORDER(int, dynamic)
  IN_ORDER(int, guided, 2)
  IN_ORDER(int, runtime)
  IN_ORDER(unsigned long long, static, 7)
  IN_ORDER(unsigned long long, dynamic, 4)
  return ok();
}
