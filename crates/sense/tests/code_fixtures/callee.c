/* A second module, for regions.c to call. */
#include <stddef.h>
#include <stdlib.h>

static __thread int mine;

int clean(int x) { return x + 1; }
int dirty(int x) { return mine += x; }
void fatal(int x) { exit(x); }
int sometimes_exits(int x) { if (x) exit(x); return 2; }
void runtime_barrier(void) { mine++; }
/* Named as a trusted function of libm. */
double j0(double x) { return x + mine++; }

void huge(void) { __asm__(".fill 50000, 1, 0x90"); }
