/* Every iteration runs exactly once: signed and unsigned, up and down, empty, and near the ends of the type. */
#include "case.h"
#include <limits.h>
#include <stdatomic.h>
typedef unsigned long long ull;
static atomic_int hits[101];

static void expect_once(ull count) {
  for (ull i = 0; i < 101; i++) CHECK(atomic_exchange(&hits[i], 0) == (i < count));
}

/* `count` iterations from `first`, `stride` apart; the last stride is cut short where it can be. */
#define LOOP(type, first, comparison, sign, stride, ...)                                             \
  for (int size = 0; size < 4; size++) {                                                             \
    ull count = (ull[]){0, 1, 7, 100}[size];                                                         \
    volatile type start = first, end = (ull)start sign (count * (stride) - (count && (stride) > 1)); \
    OMP(parallel for schedule(__VA_ARGS__))                                                          \
    for (type i = start; i comparison end; i = i sign (stride)) {                                    \
      ull distance = sign((ull)i - (ull)start);                                                      \
      CHECK(distance % (stride) == 0 && distance / (stride) < count);                                \
      hits[distance / (stride)]++;                                                                   \
    }                                                                                                \
    expect_once(count);                                                                              \
  }

#define EACH_RANGE(...)                                 \
  LOOP(int, -50, <, +, 1, __VA_ARGS__)                  \
  LOOP(long, 10, >, -, 3, __VA_ARGS__)                  \
  LOOP(long, LONG_MAX - 301, <, +, 3, __VA_ARGS__)      \
  LOOP(long, LONG_MIN + 301, >, -, 3, __VA_ARGS__)      \
  LOOP(long, LONG_MIN / 2, <, +, 1L << 55, __VA_ARGS__) \
  LOOP(ull, ULLONG_MAX - 100, <, +, 1, __VA_ARGS__)     \
  LOOP(ull, 300, >, -, 3, __VA_ARGS__)                  \
  LOOP(ull, 1, <, +, 1ULL << 57, __VA_ARGS__)

static void at_run_time(omp_sched_t kind, int chunk) {
  omp_set_schedule(kind, chunk);
  EACH_RANGE(runtime)
}

int main(void) {
  EACH_RANGE(dynamic)
  EACH_RANGE(monotonic : dynamic, 3)
  EACH_RANGE(guided, 2)
  EACH_RANGE(runtime)
  at_run_time(omp_sched_static, 0);
  at_run_time(omp_sched_static, 3);
  at_run_time(omp_sched_dynamic, 30);
  at_run_time(omp_sched_auto, 0);
  return ok();
}
