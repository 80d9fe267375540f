// Every function of the C interface, with good arguments and bad, and from many threads.

#include <assert.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <trimtab.h>

#define OK(call) assert((call) == TRIMTAB_OK)
#define FAILS(call, status, words) assert((call) == TRIMTAB_##status && strstr(trimtab_last_error(), words))

static trimtab_choice *choice;

static void declare(void) {
    trimtab_scope scope;
    FAILS(trimtab_new("c", NULL), NULL, "`choice` is null");
    FAILS(trimtab_new(NULL, &choice), NULL, "`name` is null");
    FAILS(trimtab_new("\xff", &choice), INVALID, "not UTF-8");
    trimtab_free(NULL);
    OK(trimtab_new("c", &choice));
    FAILS(trimtab_begin(choice, NULL, 0, &scope), INVALID, "choice `c`: it has no parameters");

    const char *variants[] = {"a", "b", "c", NULL};
    FAILS(trimtab_add_variants(NULL, "v", variants, 3), NULL, "`choice`");
    FAILS(trimtab_add_variants(choice, "v", variants, 4), NULL, "`variant`");
    FAILS(trimtab_add_variants(choice, "v", NULL, 3), NULL, "`variants`");
    FAILS(trimtab_add_variants(choice, "v", variants, (size_t)-1), INVALID, "negative or too large");
    FAILS(trimtab_add_integers(choice, "i", NULL, 0), INVALID, "`i` has no values");
    FAILS(trimtab_add_reals(choice, "x", (double[]){NAN}, 1), INVALID, "NaN");
    FAILS(trimtab_add_range(choice, "r", 1, 9, -1), INVALID, "step");
    OK(trimtab_add_variants(choice, "v", variants, 3));
    FAILS(trimtab_add_range(choice, "v", 1, 9, 1), INVALID, "declared twice");
    OK(trimtab_add_integers(choice, "i", (int64_t[]){-4, 4}, 2));
    OK(trimtab_add_reals(choice, "x", (double[]){0.5, 2}, 2));
    OK(trimtab_add_range(choice, "r", 10, 1000, 10));
    OK(trimtab_pin(choice, ""));
    FAILS(trimtab_add_range(choice, "late", 1, 9, 1), STATE, "after its first use");
}

static void *tune(void *wanted) {
    assert(!*trimtab_last_error());
    trimtab_feature features[] = {trimtab_number(1e6), trimtab_text(*(size_t *)wanted == 1 ? "\xe9" : "\xe8")};
    for (int run = 0; run < 3000; run++) {
        trimtab_scope scope;
        size_t variant;
        OK(trimtab_begin(choice, features, 2, &scope));
        OK(trimtab_get_index(&scope, "v", &variant));
        OK(trimtab_set_work(&scope, variant == *(size_t *)wanted ? 4 : 1));
        OK(trimtab_report(&scope, 1));
    }
    return NULL;
}

static void tune_on_threads(void) {
    pthread_t threads[6];
    size_t wanted[] = {1, 2};
    for (int i = 0; i < 6; i++) assert(!pthread_create(&threads[i], NULL, tune, &wanted[i % 2]));
    for (int i = 0; i < 6; i++) assert(!pthread_join(threads[i], NULL));
    for (int i = 0; i < 2; i++) {
        trimtab_scope best;
        size_t variant;
        OK(trimtab_best(choice, (trimtab_feature[]){trimtab_number(1e6), trimtab_text(i ? "\xe8" : "\xe9")}, 2, &best));
        OK(trimtab_get_index(&best, "v", &variant));
        assert(variant == wanted[i]);
        FAILS(trimtab_end(&best), STATE, "not open");
    }
}

static void misuse_scopes(void) {
    trimtab_scope scope = {0};
    trimtab_feature features[TRIMTAB_MAX_FEATURES + 1] = {trimtab_text(NULL)};
    FAILS(trimtab_end(NULL), NULL, "`scope`");
    FAILS(trimtab_end(&scope), STATE, "not begun");
    FAILS(trimtab_begin(choice, NULL, 0, NULL), NULL, "`scope`");
    FAILS(trimtab_begin(choice, NULL, 1, &scope), NULL, "`features`");
    FAILS(trimtab_begin(choice, features, 1, &scope), NULL, "text of a feature");
    FAILS(trimtab_begin(choice, features, TRIMTAB_MAX_FEATURES + 1, &scope), INVALID, "17 features");
    OK(trimtab_begin(choice, NULL, 0, &scope));
    FAILS(trimtab_set_work(&scope, -1), INVALID, "work");
    FAILS(trimtab_report(&scope, NAN), INVALID, "NaN");
    FAILS(trimtab_cancel(&scope), STATE, "not open");
    FAILS(trimtab_set_work(&scope, 1), STATE, "not open");
    FAILS(trimtab_begin(NULL, NULL, 0, &scope), NULL, "`choice`");
    FAILS(trimtab_describe(&scope, NULL, 0, NULL), STATE, "not begun");
}

static void read_pinned_values(void) {
    const char settings[] = "v=c,i=4,x=0.5,r=70";
    char text[sizeof settings];
    trimtab_scope scope;
    int64_t integer;
    double real;
    size_t length;
    FAILS(trimtab_pin(choice, NULL), NULL, "`settings`");
    FAILS(trimtab_pin(choice, "r=71"), INVALID, "`71` is not a value of `r`");
    OK(trimtab_pin(choice, settings));
    OK(trimtab_begin(choice, NULL, 0, &scope));
    OK(trimtab_cancel(&scope));
    OK(trimtab_get_integer(&scope, "r", &integer));
    OK(trimtab_get_real(&scope, "x", &real));
    assert(integer == 70 && real == 0.5);
    FAILS(trimtab_get_integer(&scope, "x", &integer), INVALID, "`x` does not hold integers");
    FAILS(trimtab_get_real(&scope, "y", &real), INVALID, "no parameter `y`");
    FAILS(trimtab_get_real(&scope, NULL, &real), NULL, "`name`");
    FAILS(trimtab_get_real(&scope, "x", NULL), NULL, "`result`");
    FAILS(trimtab_describe(&scope, NULL, 1, NULL), NULL, "`buffer`");
    FAILS(trimtab_describe(&scope, text, sizeof text - 1, &length), INVALID, "needs 19");
    assert(length == strlen(settings) && !*text);
    OK(trimtab_describe(&scope, text, sizeof text, NULL));
    assert(!strcmp(text, settings));
}

int main(void) {
    declare();
    tune_on_threads();
    misuse_scopes();
    read_pinned_values();
    trimtab_free(choice);
}
