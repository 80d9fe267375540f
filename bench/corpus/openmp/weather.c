// Transcendental and branchy work: columns of air are lit, stirred and brought to their dew points. The size is the
// columns.
#include <math.h>

#include "corpus.h"

enum { LEAST = 6, MOST = LEAST << 13, GUSTS = 10 };
static double *latitude, *moisture, *warmth, *dew, *rain;
// Thread-local, so its region cannot be carried.
static uint64_t gust_state;
#pragma omp threadprivate(gust_state)

static double vapour(double celsius) { return 6.1 * exp(17.6 * celsius / (celsius + 243)); }
// The solver takes any curve, so its region cannot be carried either.
double (*saturation)(double) = vapour;

struct sizes prepare(void) {
    latitude = random_reals(MOST), moisture = random_reals(MOST);
    warmth = zeros(MOST, sizeof(double)), dew = zeros(MOST, sizeof(double)), rain = zeros(MOST, sizeof(double));
    return (struct sizes){LEAST, MOST};
}

uint64_t step(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) warmth[i] = 35 * pow(cos(1.5 * latitude[i]), 0.7) - log1p(9 * moisture[i]);

#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        gust_state = i + 1;
        for (int gust = 0; gust < GUSTS; gust++) warmth[i] += (int8_t)(gust_state = mix(gust_state)) * 1e-3;
    }
    uint64_t digest = serial_work(sample(warmth, n, sizeof *warmth), 12000);

#pragma omp parallel for schedule(guided)
    for (long i = 0; i < n; i++) {
        double wanted = (0.3 + moisture[i]) * saturation(warmth[i]), guess = warmth[i];
        for (double found; fabs((found = saturation(guess)) - wanted) > 0.02 * wanted;)
            guess -= 12 * (found - wanted) / found;
        dew[i] = guess;
    }

#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        double excess = dew[i] - warmth[i];
        if (excess < -6) rain[i] = 0;
        else if (excess < 0) rain[i] = 0.01 * (excess + 6);
        else if (warmth[i] < 15) rain[i] = sqrt(excess);
        else rain[i] = tanh(excess) * warmth[i];
    }
    return digest + sample(rain, n, sizeof *rain);
}
