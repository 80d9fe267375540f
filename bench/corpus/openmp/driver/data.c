// Inputs and digests.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "corpus.h"

static uint32_t next_word(void) {
    static uint64_t drawn;
    return (uint32_t)mix(mix(++drawn));
}

void *zeros(long count, size_t item_bytes) {
    void *data = malloc(count * item_bytes);
    if (!data) {
        perror("malloc");
        exit(1);
    }
    // Unlike calloc, this touches the pages now and not in a timed launch.
    explicit_bzero(data, count * item_bytes);
    return data;
}

uint32_t *random_words(long count) {
    uint32_t *words = zeros(count, sizeof *words);
    for (long i = 0; i < count; i++) words[i] = next_word();
    return words;
}

double *random_reals(long count) {
    double *reals = zeros(count, sizeof *reals);
    for (long i = 0; i < count; i++) reals[i] = next_word() * 0x1p-32;
    return reals;
}

uint64_t sample(const void *data, long count, size_t item_bytes) {
    uint64_t digest = 0;
    for (int piece = 0; piece <= 7; piece++) {
        uint32_t word;
        memcpy(&word, (const char *)data + (count - 1) * piece / 7 * item_bytes, sizeof word);
        digest = digest * 31 + word;
    }
    return mix(digest);
}

uint64_t serial_work(uint64_t state, long rounds) {
    while (rounds-- > 0) state = (state ^ state >> 7) * 5 + 1;
    return state;
}
