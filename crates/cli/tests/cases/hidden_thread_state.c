/* Members reach their own thread's state by routes that a proof of safety could overlook. */
#include "case.h"
#include <setjmp.h>
#include <sys/syscall.h>
static __thread int mine;
static pid_t threads[MOST_MEMBERS];
int library_swap(int value);

static OPAQUE int direct(int me) { return mine == me; }
static OPAQUE int harmless(int me) { return me >= 0; }
static OPAQUE int tail_call(int me) { return direct(me); }
static OPAQUE int recursive(int me, int depth) { return depth ? recursive(me, depth - 1) & harmless(me) : direct(me); }
static int (*volatile pointer)(int) = harmless;

static OPAQUE int jump_table(int me, int key) {
  switch (key) {
    case 0: return harmless(me + 3);
    case 1: return harmless(me * 5) > 0;
    case 2: return harmless(me ^ 7) != 2;
    case 3: return harmless(me << 2) & 1;
    case 4: return harmless(me / 3) < 9;
    case 5: return mine == me;
    default: return 0;
  }
}

static int compare(const void *a, const void *b) { return CHECK(mine == *(int *)a), *(int *)a - *(int *)b; }
static int callback(int me) {
  int pair[2] = {me, me};
  qsort(pair, 2, sizeof me, compare);
  return pair[0] == me;
}

static int system_call(int me) {
#ifdef __x86_64__
  long id = SYS_gettid;
  __asm__ volatile("syscall" : "+a"(id) : : "rcx", "r11");
#else
  long id = syscall(SYS_gettid);
#endif
  return id == threads[me];
}

static int in_task(int me) {
  int right = 0;
#pragma omp task if (0) shared(right)
  right = mine == me;
  return right;
}

static int in_nested_region(int me) {
  int right = 0;
#pragma omp parallel num_threads(1)
  right = mine == me;
  return right;
}

static OPAQUE int jump_over_barrier(int me) {
  jmp_buf back;
  if (setjmp(back)) return omp_get_thread_num() == me;
#pragma omp barrier
  longjmp(back, 1);
}

#define ROUTE(condition)                \
  EACH_ROUND {                          \
    pointer = LATE ? direct : harmless; \
    OMP(parallel num_threads(team)) {   \
      int me = omp_get_thread_num();    \
      CHECK(condition);                 \
    }                                   \
  }

int main(void) {
  int team = with_peers();
  learn_threads(team, threads);
#pragma omp parallel num_threads(team)
  library_swap(mine = omp_get_thread_num());
  ROUTE(!LATE || tail_call(me))
  ROUTE(!LATE || recursive(me, round % 7))
  ROUTE(pointer(me))
  ROUTE(jump_table(me, LATE ? 5 : round % 5))
  ROUTE(!LATE || callback(me))
  ROUTE(!LATE || system_call(me))
  ROUTE(!LATE || in_task(me))
  ROUTE(!LATE || in_nested_region(me))
  ROUTE(!LATE || jump_over_barrier(me))
  ROUTE(!LATE || library_swap(me) == me)
  return ok();
}
