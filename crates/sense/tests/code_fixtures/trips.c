/* Regions whose first worksharing loop has `count` iterations, or none if that is negative. Valid as C and as C++.
   The tests never run them, so the runtime's other entry points stay unbound. */
#include <omp.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PRAGMA(text) _Pragma(#text)
#define LOOP(name, type, clauses, head)                                                                                \
    void name(long count, double *out) {                                                                               \
        type n = count < 0 && (type)-1 > 0 ? 0 : count;                                                                \
        PRAGMA(omp parallel for clauses)                                                                               \
        for head out[i] += 1.5;                                                                                        \
    }
#define SCHEDULES(name, type, head)                                                                                    \
    LOOP(name##_static, type, , head)                                                                                  \
    LOOP(name##_one, type, schedule(static, 1), head)                                                                  \
    LOOP(name##_chunks, type, schedule(static, 48), head)                                                              \
    LOOP(name##_varied, type, schedule(static, count / 4 + 2), head)                                                   \
    LOOP(name##_dynamic, type, schedule(dynamic, 2), head)                                                             \
    LOOP(name##_runtime, type, schedule(runtime) ordered, head)

SCHEDULES(int, int, (int i = 0; i < n; i++))
SCHEDULES(unsigned, unsigned, (unsigned i = 0; i < n; i++))
SCHEDULES(long, long, (long i = n; i <= 2 * n - 1; i++))
SCHEDULES(size, unsigned long, (unsigned long i = 0; i < n; i++))
SCHEDULES(strided, int, (int i = 3 * n; i > 0; i -= 3))
SCHEDULES(downward, unsigned long, (unsigned long i = 5 * n; i > 0; i -= 5))

void collapsed(long count, double *out) {
    int rows = count % 2 ? count : count / 2, columns = count % 2 ? 1 : 2;
#pragma omp parallel for collapse(2)
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) out[i * columns + j] += 1;
}

void after_barrier(long count, double *out) {
#pragma omp parallel
    {
#pragma omp barrier
#pragma omp for
        for (long i = 0; i < count; i++) out[i] += 1;
    }
}

__attribute__((noinline)) static void share(long count, double *out) {
#pragma omp for
    for (long i = 0; i < count; i++) out[i] += 1;
}

void orphaned(long count, double *out) {
#pragma omp parallel
    share(count, out);
}

void either(long count, double *out) {
    long half = count / 2;
#pragma omp parallel
    if (count % 2) {
#pragma omp for
        for (long i = 0; i < count; i++) out[i] += 1;
    } else {
#pragma omp for
        for (long i = 0; i < 2 * half; i++) out[i] += 2;
    }
}

void after_arithmetic(long count, double *out) {
#pragma omp parallel
    {
        double scale = 1.0 / (count + 0.5);
#pragma omp for
        for (long i = 0; i < count; i++) out[i] += scale;
    }
}

void reduced(long count, double *out) {
    long sum = 0;
    unsigned n = count < 0 ? 0 : count;
#pragma omp parallel for reduction(+ : sum)
    for (unsigned i = 0; i < n; i++) sum += out[i];
    out[0] = sum;
}

void crossed(long count, double *out) {
#pragma omp parallel for ordered(1)
    for (long i = 0; i < count; i++) {
#pragma omp ordered depend(sink : i - 1)
        out[i] += 1;
#pragma omp ordered depend(source)
    }
}

void by_hand(long count, double *out) {
    long threads = count % 2 + 3;
#pragma omp parallel
    {
        long chunk = count / threads + !!(count % threads), first = chunk * omp_get_thread_num();
        long end = first + chunk < count ? first + chunk : count;
        for (long i = first; i < end; i++) out[i] += 1;
    }
}

/* These have 1000 iterations, whatever the count. */
LOOP(fixed_static, int, , (int i = 0; i < 1000; i++))
LOOP(fixed_one, int, schedule(static, 1), (int i = 0; i < 1000; i++))
LOOP(fixed_chunks, int, schedule(static, 48), (int i = 0; i < 1000; i++))

#ifdef __cplusplus
}
#endif
