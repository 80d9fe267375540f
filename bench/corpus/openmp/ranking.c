// Sparse algebra: pages pass their weight along links, and a few have very many. The size is the pages.
#include <math.h>

#include "corpus.h"

enum { LEAST = 14, MOST = LEAST << 13 };
static long *starts;
static uint32_t *links;
static double *weight, *share, *received, *smoothed;

static double damp(double sum, long count) { return 0.15 + 0.85 * sum / sqrt(count); }
// A caller's own rule, so its region cannot be carried.
double (*damping)(double, long) = damp;

struct sizes prepare(void) {
    starts = zeros(MOST + 1, sizeof *starts);
    for (long i = 0; i < MOST; i++) starts[i + 1] = starts[i] + 2 + 400 / (4 + mix(i + 1) % 200);
    links = random_words(starts[MOST]), weight = random_reals(MOST);
    share = zeros(MOST, sizeof(double)), received = zeros(MOST, sizeof(double)), smoothed = zeros(MOST, sizeof(double));
    return (struct sizes){LEAST, MOST};
}

uint64_t step(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) share[i] = weight[i] / (starts[i + 1] - starts[i]);

#pragma omp parallel for schedule(runtime)
    for (long i = 0; i < n; i++) {
        double sum = 0;
        for (long link = starts[i]; link < starts[i + 1]; link++) sum += share[below(links[link], n)];
        received[i] = sum;
    }

#pragma omp parallel for
    for (long i = 0; i < n; i++) received[i] = damping(received[i], starts[i + 1] - starts[i]);

#pragma omp parallel for schedule(dynamic, 32)
    for (long i = 0; i < n; i++) {
        double sum = 0;
        for (long link = starts[i]; link < starts[i + 1]; link++)
            sum += received[(i + links[link] % 16) % n] * weight[link % MOST];
        smoothed[i] = sum;
    }

    // Whole numbers add up to the same in any order.
    double total = 0;
#pragma omp parallel for reduction(+ : total)
    for (long i = 0; i < n; i++) total += (int)(1000 * smoothed[i] * received[i]);
    return sample(smoothed, n, sizeof *smoothed) + (uint64_t)total;
}
