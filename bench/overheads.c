/* Nanoseconds that one use of each construct takes, with next to no work inside. Prints `name nanoseconds` lines. */
#include <omp.h>
#include <stdio.h>

static __attribute__((noinline)) void touch(long value) { __asm__ volatile("" ::"r"(value) : "memory"); }

static void barrier(long count) {
#pragma omp parallel
  for (long i = 0; i < count; i++) {
#pragma omp barrier
  }
}

static void dynamic(long count) {
#pragma omp parallel for schedule(dynamic, 1)
  for (long i = 0; i < count; i++) touch(i);
}

static void short_dynamic(long count) {
#pragma omp parallel
  for (long loop = 0; loop < count / 128; loop++) {
#pragma omp for schedule(dynamic, 1)
    for (long i = 0; i < 128; i++) touch(i);
  }
}

static void tasks_from_one(long count) {
#pragma omp parallel
#pragma omp single
  for (long i = 0; i < count; i++) {
#pragma omp task
    touch(i);
  }
}

static void tasks_from_all(long count) {
#pragma omp parallel
  for (long i = count / omp_get_num_threads(); i > 0; i--) {
#pragma omp task
    touch(i);
  }
}

static void branch(long count) {
  if (count < 2) return;
#pragma omp task
  branch(count / 2);
#pragma omp task
  branch(count - count / 2 - 1);
#pragma omp taskwait
}

static void task_tree(long count) {
#pragma omp parallel
#pragma omp single
  branch(count);
}

static void critical(long count) {
  static long shared;
#pragma omp parallel
  for (long i = count / omp_get_num_threads(); i > 0; i--) {
#pragma omp critical
    shared++;
  }
}

static void region(long count) {
  for (long i = 0; i < count; i++) {
#pragma omp parallel
    touch(i);
  }
}

#define MEASURE(construct, count)                                                 \
  do {                                                                            \
    double began = omp_get_wtime();                                               \
    construct(count);                                                             \
    printf("%s %.2f\n", #construct, (omp_get_wtime() - began) * 1e9 / (count)); \
  } while (0)

int main(void) {
  region(1000);
  MEASURE(barrier, 300000);
  MEASURE(dynamic, 3000000);
  MEASURE(short_dynamic, 1280000);
  MEASURE(tasks_from_one, 300000);
  MEASURE(tasks_from_all, 300000);
  MEASURE(task_tree, 300000);
  MEASURE(critical, 2000000);
  MEASURE(region, 100000);
}
