// A few heavy and unequal iterations, far apart: an ensemble of pendulums is integrated. The size is the pendulums.
#include <math.h>

#include "corpus.h"

enum { LEAST = 3, MOST = 48, STAGES = 6 };
static struct swing {
    double angle, speed;
} swings[MOST];
static double *starts, pulls[MOST];

static double gravity(double angle) { return -sin(angle); }
// The integrator takes any force, so the regions that use it cannot be carried.
double (*force)(double) = gravity;

struct sizes prepare(void) {
    starts = random_reals(MOST);
    return (struct sizes){LEAST, MOST};
}

static inline struct swing advance(struct swing swing, long ticks, double (*pull)(double)) {
    while (ticks-- > 0) swing.angle += 0.01 * (swing.speed += 0.01 * pull(swing.angle));
    return swing;
}

uint64_t step(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) swings[i] = advance((struct swing){2 * starts[i], 0}, 25, force);

#pragma omp parallel for schedule(dynamic)
    for (long i = 0; i < n; i++) swings[i] = advance(swings[i], 400 + 4000 * starts[i], force);
    uint64_t digest = serial_work(sample(swings, n, sizeof *swings), 300000);

#pragma omp parallel for schedule(runtime)
    for (long i = 0; i < n; i++) swings[i] = advance(swings[i], 100 + 1600 * i / n, gravity);

    // Neighbours pull on each other between stages.
#pragma omp parallel
    for (int stage = 0; stage < STAGES; stage++) {
#pragma omp for
        for (long i = 0; i < n; i++) pulls[i] = swings[(i + 1) % n].angle - swings[i].angle;
#pragma omp for
        for (long i = 0; i < n; i++) {
            swings[i].speed += 0.01 * pulls[i];
            swings[i] = advance(swings[i], 60, gravity);
        }
    }
    return digest + sample(swings, n, sizeof *swings);
}
