/* What the cases share. A case prints "ok" and exits with 0, or says what went wrong. Include this first. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define OMP(...) PRAGMA(omp __VA_ARGS__)
#define OPAQUE __attribute__((noinline))

/* A region runs QUIET times, to look short and harmless, before it does anything awkward. A region that has once
   stalled is not carried again, so each awkward thing needs a region of its own: hence the macros in many cases. */
enum { QUIET = 400, ROUNDS = 460, MOST_MEMBERS = 64 };
#define EACH_ROUND for (int round = 0; round < ROUNDS; round++)
#define LATE (round >= QUIET && round % 20 == 0)
enum { LATE_ROUNDS = 3 };

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
static inline __attribute__((noreturn)) void fail(const char *file, int line, const char *condition) {
  dprintf(2, "%s:%d: failed: %s\n", file, line, condition);
  _exit(1);
}
static inline int ok(void) { return puts("ok") < 0; }

/* The default team size, but never a team of one. */
static inline int with_peers(void) { return omp_get_max_threads() < 2 ? 2 : omp_get_max_threads(); }

/* Opens a region of `team` members that all meet at a barrier, and checks that each ran once. */
static inline void roll_call(int team) {
  int seen[MOST_MEMBERS] = {0};
#pragma omp parallel num_threads(team)
  {
    int me = omp_get_thread_num();
    seen[me]++;
#pragma omp barrier
    CHECK(omp_get_num_threads() == team && seen[(me + 1) % team] == 1);
  }
  for (int member = 0; member < team; member++) CHECK(seen[member] == 1);
}

/* Every member's kernel thread id, which stays the same while the team size does. */
static inline void learn_threads(int team, pid_t *threads) {
#pragma omp parallel num_threads(team)
  threads[omp_get_thread_num()] = gettid();
}
