// Uneven work under open and dynamic schedules: facts about whole numbers. The size is how many.
#include "corpus.h"

enum { LEAST = 7, MOST = LEAST << 12 };
static uint32_t *numbers, *lengths, *factors, *powers, *common;

static uint32_t euclid(uint32_t a, uint32_t b) { return b ? euclid(b, a % b) : a; }
// Called through a pointer, so its region cannot be carried.
uint32_t (*divisor)(uint32_t, uint32_t) = euclid;

struct sizes prepare(void) {
    numbers = random_words(MOST), lengths = zeros(MOST, sizeof(uint32_t)), factors = zeros(MOST, sizeof(uint32_t));
    powers = zeros(MOST, sizeof(uint32_t)), common = zeros(MOST, sizeof(uint32_t));
    return (struct sizes){LEAST, MOST};
}

uint64_t step(long n) {
    // Uneven at random.
#pragma omp parallel for schedule(runtime)
    for (long i = 0; i < n; i++) {
        uint32_t length = 0, start = numbers[i] % 100000 + 2;
        for (uint64_t value = start; value >= start; length++) value = value & 1 ? 3 * value + 1 : value / 2;
        lengths[i] = length;
    }

#pragma omp parallel for schedule(dynamic)
    for (long i = 0; i < n; i++) {
        uint32_t value = (numbers[i] + lengths[i]) % 20000 | 1, factor = 3;
        while (factor * factor <= value && value % factor) factor += 2;
        factors[i] = factor;
    }

    // The work grows with the index, so equal shares are unequal.
#pragma omp parallel for schedule(runtime)
    for (long i = 0; i < n; i++) {
        uint64_t power = 1;
        for (long left = 90 * i / n; left > 0; left--) power = power * factors[i] % 1000003;
        powers[i] = power;
    }

    // Nearly all the work is in the first quarter.
#pragma omp parallel for schedule(runtime)
    for (long i = 0; i < n; i++) common[i] = 4 * i < n ? divisor(numbers[i], powers[i]) : powers[i];
    return serial_work(sample(common, n, sizeof *common), 600);
}
