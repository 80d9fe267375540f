// A few heavy iterations: blocks are stamped, coded, searched and sorted. The size is the blocks.
#include <stdlib.h>
#include <string.h>

#include "corpus.h"

enum { LEAST = 2, MOST = 64, WORDS = 4096, HEADER = 48, SORTED = 300, WINDOW = 20 };
typedef uint32_t Block[WORDS];
static Block *blocks, *coded;
static uint32_t stamps[MOST], nearest[MOST], sums[MOST];

struct sizes prepare(void) {
    blocks = (Block *)random_words(MOST * WORDS), coded = zeros(MOST, sizeof(Block));
    return (struct sizes){LEAST, MOST};
}

static int by_value(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

uint64_t step(long n) {
#pragma omp parallel for
    for (long block = 0; block < n; block++) {
        uint64_t stamp = block;
        for (int i = 0; i < HEADER; i++) stamp = mix(stamp + blocks[block][i]);
        stamps[block] = stamp;
    }

#pragma omp parallel for
    for (long block = 0; block < n; block++)
        for (int i = 1; i < WORDS; i++) coded[block][i] = (blocks[block][i] - blocks[block][i - 1]) ^ stamps[block];

#pragma omp parallel for schedule(static, 1)
    for (long block = 0; block < n; block++) {
        uint32_t total = 0;
        for (int i = WINDOW + 1; i < WORDS; i++) {
            uint32_t best = UINT32_MAX;
            for (int back = 1; back <= WINDOW; back++) {
                uint32_t distance = coded[block][i] ^ coded[block][i - back];
                if (distance < best) best = distance;
            }
            total += best;
        }
        nearest[block] = total;
    }
    uint64_t digest = serial_work(sample(nearest, n, sizeof *nearest), 25000);

    // `qsort` calls back, so this region cannot be carried.
#pragma omp parallel for
    for (long block = 0; block < n; block++) qsort(coded[block] + 1, SORTED, sizeof(uint32_t), by_value);

#pragma omp parallel for
    for (long block = 0; block < n; block++) {
        uint32_t sum = 0;
        for (int i = 1; i < WORDS; i++) sum = (sum << 5 | sum >> 27) + coded[block][i];
        sums[block] = sum;
    }
    return digest + sample(sums, n, sizeof *sums);
}
