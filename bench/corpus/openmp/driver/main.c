// Sweeps a program's sizes for a time, or launches its regions a given number of times.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "corpus.h"

enum { MOST_SIZES = 64 };
// Short beside a recording's time slices, so that every size meets every config.
static const double SECONDS_AT_A_SIZE = 1.5e-3;

struct point {
    long size, steps;
    uint64_t digest;
};

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static void checked_step(struct point *point) {
    uint64_t digest = step(point->size);
    if (point->steps++ && digest != point->digest) {
        fprintf(stderr, "step %ld at size %ld gave another result\n", point->steps, point->size);
        exit(1);
    }
    point->digest = digest;
}

// The first sweep is always finished. Each has its own order, so that none keeps pace with the time slices.
static void sweep(struct point *points, int count, double seconds) {
    double end = now() + seconds;
    for (uint64_t round = 0;; round++) {
        for (int i = 0; i < count; i++) {
            int other = i + mix(mix(round * count + i + 1)) % (count - i);
            struct point point = points[other];
            double began = now();
            if (round > 0 && began > end) return;
            do checked_step(&point);
            while (now() - began < SECONDS_AT_A_SIZE);
            points[other] = points[i];
            points[i] = point;
        }
    }
}

static double number(const char *text, double least, double most) {
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most)) {
        fprintf(stderr, "%s is not a number from %.0f to %.0f\n", text, least, most);
        exit(2);
    }
    return value;
}

int main(int argc, char **argv) {
    int lists = argc == 2 && !strcmp(argv[1], "--sizes"), counts = argc > 1 && !strcmp(argv[1], "--launches");
    if (counts ? argc != 4 : argc != 2 && argc != 3) {
        fprintf(stderr, "usage: %s SECONDS [SIZE] | --launches N SIZE | --sizes\n", argv[0]);
        return 2;
    }
    struct sizes sizes = prepare();
    if (argc > 2) sizes.least = sizes.most = number(argv[argc - 1], sizes.least, sizes.most);
    struct point points[MOST_SIZES];
    int count = 0;
    for (long size = sizes.least; size <= sizes.most; size *= 2) points[count++] = (struct point){.size = size};

    if (lists) {
        for (int i = 0; i < count; i++) printf("%ld\n", points[i].size);
        return 0;
    }
    if (counts) {
        for (long left = number(argv[2], 1, 1e15); left > 0; left--) checked_step(points);
    } else {
        sweep(points, count, number(argv[1], 0, 1e6));
    }
    uint64_t checksum = 0;
    for (int i = 0; i < count; i++) checksum += mix(points[i].digest + points[i].size);
    printf("checksum %016llx\n", (unsigned long long)checksum);
}
