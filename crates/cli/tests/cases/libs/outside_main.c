/* Its constructor runs before a preloaded library's does, and its destructor after. */
#include "../case.h"
static int started;
int library_started(void) { return started; }
static __attribute__((constructor)) void before(void) { roll_call(3), started = 1; }
static __attribute__((destructor)) void after(void) { roll_call(3); }
