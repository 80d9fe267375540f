/* One function for each rule of the walk. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOCAL static __attribute__((noipa))

int clean(int), dirty(int), sometimes_exits(int), nowhere(int) __attribute__((weak));
void fatal(int), runtime_barrier(void), huge(void);
static __thread int fast __attribute__((tls_model("initial-exec")));
__thread int dynamic;
int (*pointer)(int) = clean;

void triad(double *a, double *b, int n) { for (int i = 0; i < n; i++) a[i] += 3 * b[i]; }
int atomic(int *p) { return __atomic_add_fetch(p, 2, __ATOMIC_SEQ_CST); }
long double extended(long double x) { return x * x; }
double maths(double x) { return sin(x) + exp(x); }
int memory(char *p, size_t n) { char *q = malloc(n); memcpy(q, p, n); n = memcmp(q, p + 1, n); free(q); return n; }
__attribute__((stack_protect)) int canary(int i) { volatile int a[16]; a[i] = 1; return a[3]; }
int barrier(int x) { runtime_barrier(); return x; }
int after_barrier(void) { runtime_barrier(); return fast; }

int thread_local_fast(void) { return fast++; }
int thread_local_dynamic(void) { return dynamic++; }
int reads_errno(void) { return errno; }
int indirect(int (*f)(int)) { return f(1) + 1; }
int through_variable(void) { return pointer(1) + 1; }
int missing(int x) { return nowhere(x) + 1; }

int prints(int x) { if (x) { printf("%d", x); return pointer(fast); } return 0; }
int tail_gate(const char *s) { return puts(s); }
LOCAL void complain(int x) { printf("%d", x); }
int after_gated_callee(int x) { if (x) { complain(x); return fast; } return 0; }
LOCAL void maybe_complain(int x) { if (x) printf("%d", x); }
int after_returning_callee(int x) { maybe_complain(x); return fast; }
LOCAL void die(void) { abort(); }
int aborts(int x) { if (x) { die(); return fast; } return 0; }

int calls_clean(int x) { return clean(x) + 1; }
int calls_dirty(int x) { return dirty(x) + fast; }
int calls_fatal(int x) { if (x) fatal(x); return 0; }
int calls_exiting(int x) { return sometimes_exits(x) + 1; }
int calls_huge(int x) { if (x) huge(); return 0; }
double calls_impostor(double x) { return j0(x) + 1; }

LOCAL int odd(int);
LOCAL int even(int n) { return n ? odd(n - 1) ^ n : 1; }
LOCAL int odd(int n) { return even(n - 1) ^ n; }
int recursive(int n) { return even(n); }
/* The bad access comes into view only once the recursion is known to return. */
LOCAL int inner(int);
LOCAL int outer(int n) { return n ? inner(n - 1) ^ n : 1; }
LOCAL int inner(int n) { int x = outer(n); return x ^ fast++; }
int recursive_dirty(int n) { return outer(n); }
int recursive_dirty_inside(int n) { return inner(n); }
LOCAL int endless(int n) { if (n) { int x = endless(n - 1); return x ^ fast++; } return puts("end"); }
int recursive_gated(int n) { return endless(n); }

#define CASES(last) \
    case 0: p[1] += 3; break; case 1: p[2] *= 5; break; case 2: p[3] ^= 7; break; case 3: p[4] -= 9; break; \
    case 4: p[5] |= 6; break; case 5: p[6] &= 4; break; case 6: p[7] /= 3; break; case 7: last; break;
void table(int x, int *p) { switch (x) { CASES(p[8]++) } }
void table_byte(unsigned char *x, int *p) { switch (*x) { CASES(p[8]++) } }
void table_masked(long x, int *p) { switch (x & 7) { CASES(p[8]++) } }
void table_loop(int *x, int n, int *p) { for (int i = 0; i < n; i++) switch (x[i]) { CASES(p[8]++) } }
void table_dirty(int x, int *p) { switch (x) { CASES(fast++) } }

static __attribute__((target_clones("avx2", "default"))) int cloned(int x) { return x * 3; }
int calls_cloned(int x) { return cloned(x) + 1; }
static __attribute__((target_clones("avx2", "default"))) int cloned_dirty(int x) { return x * fast++; }
int calls_cloned_dirty(int x) { return cloned_dirty(x) + 1; }
