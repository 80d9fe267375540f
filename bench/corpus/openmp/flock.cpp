// Structures, virtual calls and allocation: birds heed their neighbours and the wind. The size is the birds.
#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "corpus.h"

namespace {

constexpr long LEAST = 9, MOST = LEAST << 12, SEEN = 8, STAGES = 3;

struct Bird {
    double x, y, u, v;
};

}  // namespace

// A region that calls one of these cannot be carried.
struct Wind {
    virtual void push(Bird &bird) const = 0;
    virtual ~Wind() = default;
};

struct Breeze : Wind {
    void push(Bird &bird) const override { bird.u += 0.1 * bird.y; }
};

struct Eddy : Wind {
    void push(Bird &bird) const override {
        double radius = std::sqrt(bird.x * bird.x + bird.y * bird.y) + 0.1;
        bird.u -= bird.y / radius, bird.v += bird.x / radius;
    }
};

static std::vector<Bird> roost, birds(MOST), moved(MOST);
static std::vector<std::unique_ptr<Wind>> winds;

sizes prepare() {
    const double *reals = random_reals(2 * MOST);
    for (long i = 0; i < MOST; i++) roost.push_back({reals[2 * i], reals[2 * i + 1], 0, 0});
    winds.push_back(std::make_unique<Breeze>());
    winds.push_back(std::make_unique<Eddy>());
    return {LEAST, MOST};
}

uint64_t step(long n) {
#pragma omp parallel for
    for (long i = 0; i < n; i++) {
        Bird bird = roost[i];
        for (long other = 1; other <= SEEN; other++) {
            const Bird &seen = roost[i + other < n ? i + other : i + other - n];
            double dx = seen.x - bird.x, dy = seen.y - bird.y, pull = 1 / std::sqrt(dx * dx + dy * dy + 0.01);
            bird.u += dx * pull, bird.v += dy * pull;
        }
        birds[i] = bird;
    }

#pragma omp parallel
    for (long stage = 0; stage < STAGES; stage++) {
#pragma omp for
        for (long i = 0; i < n; i++) winds[(i / 4 + stage) % 2]->push(birds[i]);
    }

#pragma omp parallel for schedule(dynamic, 8)
    for (long i = 0; i < n; i++) {
        std::vector<double> speeds(5);
        for (long other = 0; other < 5; other++) speeds[other] = birds[(i + other) % n].u;
        std::sort(speeds.begin(), speeds.end());
        moved[i] = birds[i];
        moved[i].u = speeds[2];
    }

#pragma omp parallel for
    for (long i = 0; i < n; i++) moved[i].x += 0.01 * moved[i].u, moved[i].y += 0.01 * moved[i].v;

    long sheltered = 0;
#pragma omp parallel for reduction(+ : sheltered)
    for (long i = 0; i < n; i++) {
        Bird probe = moved[i];
        for (const auto &wind : winds) wind->push(probe);
        sheltered += probe.u < moved[i].u;
    }
    return serial_work(sample(moved.data(), n, sizeof(Bird)) + sheltered, 60000);
}
