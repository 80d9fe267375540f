/* Regions that add to `out` just when a member has work. Valid as C and as C++. */
#include <omp.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PRAGMA(text) _Pragma(#text)
#define LOOP(name, type, clauses)                                                                                      \
    void name(long count, double *out) {                                                                               \
        type n = count;                                                                                                \
        PRAGMA(omp parallel for clauses)                                                                               \
        for (type i = 0; i < n; i++) out[i] += 1.5;                                                                    \
    }

LOOP(with_int, int, )
LOOP(with_long, long, schedule(static))
LOOP(with_unsigned, unsigned, )
LOOP(with_size, unsigned long, )
LOOP(with_short, short, )
LOOP(chunks_of_one, int, schedule(static, 1))
LOOP(chunks_of_three, unsigned long, schedule(static, 3))
LOOP(chunks_by_count, long, schedule(static, count / 4 + 1))

void strided(long count, double *out) {
    int n = count;
#pragma omp parallel for
    for (int i = n; i > 0; i -= 3) out[i] += 1;
}

void collapsed(long count, double *out) {
    int rows = count / 2, columns = 2;
#pragma omp parallel for collapse(2)
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) out[i * columns + j] += 1;
}

void first_only(long count, double *out) {
#pragma omp parallel
    if (omp_get_thread_num() == 0) out[count] += 1;
}

static void fill(double *values, double value) {
    for (int i = 0; i < 8; i++) values[i] = value;
}
static void (*volatile filler)(double *, double) = fill;

void with_buffer(long count, double *out) {
    double step = count + 1;
#pragma omp parallel for
    for (long i = 0; i < count; i++) {
        double buffer[8] __attribute__((aligned(64)));
        filler(buffer, step);
        out[i] += buffer[i % 8];
    }
}

#ifdef __cplusplus
}
#endif
