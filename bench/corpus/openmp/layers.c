// Dense algebra: a small neural network labels a batch. The size is the batch's rows.
#include <math.h>

#include "corpus.h"

enum { LEAST = 5, MOST = LEAST << 11, INPUTS = 24, HIDDEN = 32, LABELS = 6 };
static double *batch, *first, *second, *hidden, *scores;

static double soft_sign(double x) { return x / (1 + fabs(x)); }
// Chosen at run time, as far as the code shows, so its region cannot be carried.
double (*activation)(double) = soft_sign;

struct sizes prepare(void) {
    batch = random_reals(MOST * INPUTS), first = random_reals(INPUTS * HIDDEN), second = random_reals(LABELS * HIDDEN);
    hidden = zeros(MOST * HIDDEN, sizeof(double)), scores = zeros(MOST * LABELS, sizeof(double));
    return (struct sizes){LEAST, MOST};
}

uint64_t step(long rows) {
#pragma omp parallel for
    for (long row = 0; row < rows; row++) {
        double *out = hidden + row * HIDDEN;
        for (int j = 0; j < HIDDEN; j++) out[j] = -INPUTS / 4;
        for (int k = 0; k < INPUTS; k++)
            for (int j = 0; j < HIDDEN; j++) out[j] += batch[row * INPUTS + k] * first[k * HIDDEN + j];
    }

#pragma omp parallel for
    for (long i = 0; i < rows * HIDDEN; i++) hidden[i] = activation(hidden[i]);

#pragma omp parallel for
    for (long row = 0; row < rows; row++)
        for (int label = 0; label < LABELS; label++) {
            double sum = 0;
            for (int k = 0; k < HIDDEN; k++) sum += hidden[row * HIDDEN + k] * second[label * HIDDEN + k];
            scores[row * LABELS + label] = sum;
        }

#pragma omp parallel for
    for (long row = 0; row < rows; row++) {
        double *own = scores + row * LABELS, total = 0;
        for (int label = 0; label < LABELS; label++) total += own[label] = exp(own[label]);
        for (int label = 0; label < LABELS; label++) own[label] /= total;
    }

    long sure = 0;
#pragma omp parallel for reduction(+ : sure)
    for (long i = 0; i < rows * LABELS; i++) sure += scores[i] > 0.4;
    return serial_work(sample(scores, rows * LABELS, sizeof *scores) + sure, 3000);
}
