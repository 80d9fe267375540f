/* Regions run in a library's constructor and destructor, in the program's, and in an exit handler. */
#include "case.h"
int library_started(void);
static int started;
static void regions(void) { EACH_ROUND roll_call(with_peers()); }
static __attribute__((constructor)) void before(void) { regions(), started = 1; }
static __attribute__((destructor)) void after(void) { regions(), ok(); }
int main(void) {
  CHECK(started && library_started());
  return atexit(regions);
}
