/* The program defines a function with a libm name, and it is not pure. Trust must follow the module, not the name. */
#include "case.h"
static __thread int calls;
double j0(double x) { return x + ++calls; }
int library_calls_j0(int team, int use_it);
int main(void) {
  int team = with_peers(), expected = 0;
  EACH_ROUND CHECK(library_calls_j0(team, LATE) == (LATE ? ++expected * team : 0));
  return ok();
}
