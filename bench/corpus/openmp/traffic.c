// Gathers, scatters and atomics: trips load the junctions of a road map. The size is the trips.
#include <omp.h>

#include "corpus.h"

enum { LEAST = 44, MOST = LEAST << 13 };
static uint32_t *origins, *goals, *heights, *climbs, *loads, *steep;
static long *offsets;

struct sizes prepare(void) {
    origins = random_words(MOST), goals = random_words(MOST), heights = random_words(MOST);
    climbs = zeros(MOST, sizeof *climbs), loads = zeros(MOST, sizeof *loads), steep = zeros(MOST, sizeof *steep);
    offsets = zeros(omp_get_max_threads() + 1, sizeof *offsets);
    return (struct sizes){LEAST, MOST};
}

uint64_t step(long trips) {
    long junctions = trips / 2, kept = 0;
#pragma omp parallel for
    for (long i = 0; i < junctions; i++) loads[i] = 0;

#pragma omp parallel for
    for (long i = 0; i < trips; i++)
        climbs[i] = (heights[below(goals[i], junctions)] - heights[below(origins[i], junctions)]) >> 20;

#pragma omp parallel for
    for (long i = 0; i < trips; i++) {
#pragma omp atomic
        loads[below(goals[i], junctions)] += climbs[i];
    }
    uint64_t digest = serial_work(sample(loads, junctions, sizeof *loads), 1200);

    // Each member counts the trips that it keeps, and then writes them after those of the members before it.
#pragma omp parallel
    {
        long own = 0, member = omp_get_thread_num(), members = omp_get_num_threads();
#pragma omp for schedule(static) nowait
        for (long i = 0; i < trips; i++) own += climbs[i] > 1500;
        offsets[member + 1] = own;
#pragma omp barrier
#pragma omp single
        {
            for (long other = 0; other < members; other++) offsets[other + 1] += offsets[other];
            kept = offsets[members];
        }
        own = offsets[member];
#pragma omp for schedule(static) nowait
        for (long i = 0; i < trips; i++)
            if (climbs[i] > 1500) steep[own++] = loads[below(origins[i], junctions)];
    }
    return digest + sample(steep, kept, sizeof *steep);
}
