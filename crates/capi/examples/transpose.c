// Tunes the loop order and the tile of a matrix transpose, for each size.
//
//   cc -O2 transpose.c $(pkg-config --cflags --libs trimtab)

#include <stdio.h>
#include <stdlib.h>
#include <trimtab.h>

enum { ALONG_SOURCE, ALONG_TARGET };
enum { LARGEST = 256 };

static void check(trimtab_status status) {
    if (status != TRIMTAB_OK) {
        fprintf(stderr, "%s\n", trimtab_last_error());
        exit(1);
    }
}

static void transpose(trimtab_choice *choice, const double *source, double *target, int n) {
    trimtab_feature size = trimtab_number(n);
    trimtab_scope scope;
    size_t along;
    int64_t tile;
    check(trimtab_begin(choice, &size, 1, &scope));
    check(trimtab_get_index(&scope, "along", &along));
    check(trimtab_get_integer(&scope, "tile", &tile));
    for (int64_t left = 0; left < n; left += tile) {
        int64_t right = left + tile < n ? left + tile : n;
        for (int64_t i = 0; i < n; i++) {
            if (along == ALONG_SOURCE) {
                for (int64_t j = left; j < right; j++) target[j * n + i] = source[i * n + j];
            } else {
                for (int64_t j = left; j < right; j++) target[i * n + j] = source[j * n + i];
            }
        }
    }
    check(trimtab_end(&scope));
}

int main(void) {
    static double source[LARGEST * LARGEST], target[LARGEST * LARGEST];
    const char *orders[] = {[ALONG_SOURCE] = "source", [ALONG_TARGET] = "target"};
    trimtab_choice *choice;
    check(trimtab_new("transpose", &choice));
    check(trimtab_add_variants(choice, "along", orders, 2));
    check(trimtab_add_range(choice, "tile", 4, LARGEST, 4));

    for (int i = 0; i < LARGEST * LARGEST; i++) source[i] = i;
    for (int n = 64; n <= LARGEST; n *= 4) {
        for (int step = 0; step < 400; step++) transpose(choice, source, target, n);
        trimtab_feature size = trimtab_number(n);
        trimtab_scope best;
        char text[64];
        check(trimtab_best(choice, &size, 1, &best));
        check(trimtab_describe(&best, text, sizeof text, NULL));
        printf("n=%d target[1]=%g best: %s\n", n, target[1], text);
    }
    trimtab_free(choice);
}
