// What a program of the corpus defines, and what the driver lends it.
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A sweep doubles the size from `least`, as a recording has one class for each octave of iterations.
struct sizes {
    long least, most;
};

// Makes the inputs for the largest size.
struct sizes prepare(void);

// Launches each region once, and returns a digest that depends on `size` alone. A region's work must follow from its
// iterations, or a class would mix launches that are not alike.
uint64_t step(long size);

// Arrays that are the same in every run: zeros, random words, and random numbers from 0 up to 1.
void *zeros(long count, size_t item_bytes);
uint32_t *random_words(long count);
double *random_reals(long count);

// A digest of a few pieces of an array.
uint64_t sample(const void *data, long count, size_t item_bytes);

// A serial stretch of about a nanosecond for each round.
uint64_t serial_work(uint64_t state, long rounds);

static inline uint64_t mix(uint64_t state) {
    state = (state ^ state >> 31) * 0x9e3779b97f4a7c15u;
    return state ^ state >> 29;
}

// A random word as an index below `count`, so that one list of words serves every size.
static inline long below(uint32_t word, long count) { return (long)((uint64_t)word * (uint64_t)count >> 32); }

#ifdef __cplusplus
}
#endif
