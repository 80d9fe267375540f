// Stencils: dye spreads along a channel. The size is the channel's rows.
#include <math.h>

#include "corpus.h"

enum { LEAST = 3, MOST = LEAST << 12, WIDTH = 80, SWEEPS = 3 };
typedef double Row[WIDTH];
static Row *source, *porosity, *dye, *next;

struct sizes prepare(void) {
    source = (Row *)random_reals((MOST + 2) * WIDTH), porosity = (Row *)random_reals((MOST + 2) * WIDTH);
    dye = zeros(MOST + 2, sizeof(Row)), next = zeros(MOST + 2, sizeof(Row));
    return (struct sizes){LEAST, MOST};
}

static inline void relax(Row *restrict to, Row *restrict from, long i) {
    for (int j = 1; j < WIDTH - 1; j++)
        to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

uint64_t step(long rows) {
#pragma omp parallel for
    for (long i = 1; i <= rows; i++)
        for (int j = 1; j < WIDTH - 1; j++) {
            double along = source[i - 1][j] + source[i + 1][j], across = source[i][j - 1] + source[i][j + 1];
            dye[i][j] = (source[i][j] + porosity[i][j] * (along + across)) / (1 + 4 * porosity[i][j]);
        }

#pragma omp parallel for
    for (long i = 1; i <= rows; i++) dye[i][0] = dye[i][1], dye[i][WIDTH - 1] = dye[i][WIDTH - 2];
    for (int j = 0; j < WIDTH; j++) dye[rows + 1][j] = next[rows + 1][j] = 0;

#pragma omp parallel
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
#pragma omp for
        for (long i = 1; i <= rows; i++) relax(next, dye, i);
#pragma omp for
        for (long i = 1; i <= rows; i++) relax(dye, next, i);
    }

    double change = 0;
#pragma omp parallel for reduction(max : change)
    for (long i = 1; i <= rows; i++)
        for (int j = 1; j < WIDTH - 1; j++) {
            double difference = fabs(dye[i][j] - next[i][j]);
            if (difference > change) change = difference;
        }
    return serial_work(sample(&dye[1][1], rows, sizeof(Row)) + (uint64_t)(change * 0x1p50), 400);
}
