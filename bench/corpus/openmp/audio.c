// Streaming: a signal is faded, filtered, measured and thinned. The size is its samples.
#include <math.h>

#include "corpus.h"

enum { LEAST = 150, MOST = LEAST << 14, TAPS = 12 };
static float *input, *faded, *filtered, *thinned, taps[TAPS];

struct sizes prepare(void) {
    input = zeros(MOST, sizeof(float)), faded = zeros(MOST + TAPS, sizeof(float));
    filtered = zeros(MOST, sizeof(float)), thinned = zeros(MOST, sizeof(float));
    for (long i = 0; i < MOST; i++) input[i] = (int16_t)mix(i);
    for (int tap = 0; tap < TAPS; tap++) taps[tap] = 1.0f / (2 + tap);
    return (struct sizes){LEAST, MOST};
}

uint64_t step(long size) {
    int n = size;
    float rate = 1.0f / n, peak = 0;
#pragma omp parallel for
    for (int i = 0; i < n; i++) faded[i] = input[i] * (i * rate);
    for (int tap = 0; tap < TAPS; tap++) faded[n + tap] = 0;

#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int tap = 0; tap < TAPS; tap++) sum += taps[tap] * faded[i + tap];
        filtered[i] = sum;
    }

#pragma omp parallel for reduction(max : peak)
    for (int i = 0; i < n; i++) peak = fabsf(filtered[i]) > peak ? fabsf(filtered[i]) : peak;

#pragma omp parallel for
    for (int i = 0; i < n / 4; i++) thinned[i] = (filtered[4 * i] + filtered[4 * i + 2]) / peak;
    return sample(thinned, n / 4, sizeof *thinned);
}
