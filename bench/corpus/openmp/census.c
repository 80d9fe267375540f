// Histograms, merged in three ways, and a table look-up. The size is the people counted.
#include <string.h>

#include "corpus.h"

enum { LEAST = 100, MOST = LEAST << 14, AGES = 64, TOWNS = 16 };
static uint32_t *people, *ranks;
// Thread-local, so its region cannot be carried.
static long own_towns[TOWNS];
#pragma omp threadprivate(own_towns)

struct sizes prepare(void) {
    people = random_words(MOST), ranks = zeros(MOST, sizeof *ranks);
    return (struct sizes){LEAST, MOST};
}

uint64_t step(long n) {
    uint32_t ages[AGES] = {0};
    long towns[TOWNS] = {0}, bands[8] = {0}, rare = 0;
#pragma omp parallel
    {
        uint32_t own[AGES] = {0};
#pragma omp for nowait
        for (long i = 0; i < n; i++) own[people[i] % AGES]++;
#pragma omp critical
        for (int age = 0; age < AGES; age++) ages[age] += own[age];
    }
    for (int age = 1; age < AGES; age++) ages[age] += ages[age - 1];

#pragma omp parallel for
    for (long i = 0; i < n; i++) ranks[i] = ages[people[i] % AGES];

#pragma omp parallel
    {
        memset(own_towns, 0, sizeof own_towns);
#pragma omp for nowait
        for (long i = 0; i < n; i++) own_towns[below(people[i], TOWNS)] += ranks[i];
        for (int town = 0; town < TOWNS; town++) {
#pragma omp atomic
            towns[town] += own_towns[town];
        }
    }

#pragma omp parallel for reduction(+ : bands)
    for (long i = 0; i < n / 3; i++) bands[(ranks[3 * i] ^ people[i] >> 9) % 8]++;

#pragma omp parallel for
    for (long i = 0; i < n / 2; i++)
        if (people[i] % 251 == 0) {
#pragma omp critical(rare)
            rare += ranks[i];
        }
    return sample(towns, TOWNS, sizeof *towns) + sample(bands, 8, sizeof *bands) + rare;
}
