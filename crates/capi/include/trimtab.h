// Named choices: a program's own parameters and code variants, tuned as it runs.
//
// Make a choice, add its parameters, and run the code that depends on them between trimtab_begin and trimtab_end.
//
// A null pointer is reported as an error. Any other must be valid: texts end in a zero byte, arrays are as long as
// their counts, and a scope is zeroed or has been passed to trimtab_begin or trimtab_best. A choice must outlive its
// scopes. Texts and arrays are copied. Names are UTF-8, and contain neither '=' nor ','.

#ifndef TRIMTAB_H
#define TRIMTAB_H

// Generated. After changing the sources, run: TRIMTAB_WRITE_HEADER=1 cargo test -p trimtab-capi --test header

#include <stddef.h>
#include <stdint.h>

// The most features of one context.
#define TRIMTAB_MAX_FEATURES 16

// How a call ended. After a failure, `trimtab_last_error` says why.
typedef enum trimtab_status {
    // It succeeded.
    TRIMTAB_OK = 0,
    // A pointer was null.
    TRIMTAB_NULL = 1,
    // A declaration, name, number or text was not valid.
    TRIMTAB_INVALID = 2,
    // The call came at the wrong time, such as a declaration after the first use, or ending a scope twice.
    TRIMTAB_STATE = 3,
    // There is a bug in trimtab.
    TRIMTAB_INTERNAL = 4,
} trimtab_status;

// Named parameters that are tuned together. Any number of threads may use one at once.
typedef struct trimtab_choice trimtab_choice;

// A value that may change what is fastest. Make it with `trimtab_number` or `trimtab_text`. It may be kept and copied.
typedef struct trimtab_feature {
    uint64_t opaque;
} trimtab_feature;

// What was chosen for one use of a choice. It needs no freeing, and can still be read after it has ended. One thread
// at a time may end it or set its work.
typedef struct trimtab_scope {
    uint64_t mark;
    uint64_t opaque[15];
} trimtab_scope;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as "0.1.0".
const char *trimtab_version(void);

// Makes a choice with no parameters. Add them before its first use. On failure `*choice` is null.
enum trimtab_status trimtab_new(const char *name, struct trimtab_choice **choice);

// Frees a choice, which may be null. Neither it nor its scopes may be used afterwards.
void trimtab_free(struct trimtab_choice *choice);

// Adds a parameter of named alternatives that have no order. Each is tried.
enum trimtab_status trimtab_add_variants(struct trimtab_choice *choice,
                                         const char *name,
                                         const char *const *variants,
                                         size_t count);

// Adds a parameter of whole numbers, in an order in which neighbours cost about the same.
enum trimtab_status trimtab_add_integers(struct trimtab_choice *choice,
                                         const char *name,
                                         const int64_t *values,
                                         size_t count);

// Adds a parameter of real numbers, in an order in which neighbours cost about the same.
enum trimtab_status trimtab_add_reals(struct trimtab_choice *choice,
                                      const char *name,
                                      const double *values,
                                      size_t count);

// Adds a parameter of every `step`th whole number from `first` to `last`. Only a few of a long range are tried.
enum trimtab_status trimtab_add_range(struct trimtab_choice *choice,
                                      const char *name,
                                      int64_t first,
                                      int64_t last,
                                      int64_t step);

// Holds the parameters in `settings`, such as "order=ikj,tile=64", and tunes the others. This replaces earlier pins,
// so "" frees them all.
enum trimtab_status trimtab_pin(struct trimtab_choice *choice, const char *settings);

// A number as a feature. Whole numbers up to 16 are each tuned apart, and others by half octaves.
struct trimtab_feature trimtab_number(double number);

// A text as a feature. If `text` is null, the call that is given the feature fails.
struct trimtab_feature trimtab_text(const char *text);

// Picks values for the context of `count` features, and starts timing. End the scope with `trimtab_end`,
// `trimtab_report` or `trimtab_cancel`.
enum trimtab_status trimtab_begin(struct trimtab_choice *choice,
                                  const struct trimtab_feature *features,
                                  size_t count,
                                  struct trimtab_scope *scope);

// Gives the best values so far for a context, as a scope that has already ended.
enum trimtab_status trimtab_best(struct trimtab_choice *choice,
                                 const struct trimtab_feature *features,
                                 size_t count,
                                 struct trimtab_scope *scope);

// Ends a scope, whose cost is its time.
enum trimtab_status trimtab_end(struct trimtab_scope *scope);

// Ends a scope with a cost of zero or more in place of its time. Infinity marks values that cannot be used. A bad cost
// cancels the scope.
enum trimtab_status trimtab_report(struct trimtab_scope *scope, double cost);

// Ends a scope without counting it.
enum trimtab_status trimtab_cancel(struct trimtab_scope *scope);

// Divides an open scope's cost by an amount of work. With no work, or a bad amount, the scope is not counted.
enum trimtab_status trimtab_set_work(struct trimtab_scope *scope, double amount);

// Gives the position, from zero, of a parameter's value among those declared. This is how to read variants.
enum trimtab_status trimtab_get_index(const struct trimtab_scope *scope, const char *name, size_t *result);

// Gives the value of a parameter of whole numbers, or of a range.
enum trimtab_status trimtab_get_integer(const struct trimtab_scope *scope, const char *name, int64_t *result);

// Gives the value of a parameter of real numbers.
enum trimtab_status trimtab_get_real(const struct trimtab_scope *scope, const char *name, double *result);

// Writes all the values, in the form that `trimtab_pin` takes, to a buffer of `size` bytes. Unless `length` is null,
// it gets the text's length without the terminator. A size of zero asks only for that; otherwise the text must fit.
enum trimtab_status trimtab_describe(const struct trimtab_scope *scope, char *buffer, size_t size, size_t *length);

// Why the latest failed call on this thread failed, or "". The text lasts until the thread's next failure.
const char *trimtab_last_error(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* TRIMTAB_H */
