//! Export as C.

use trimtab_space::model::{Action, Advice, Rule, Stage};

use super::Syntax;

pub struct C;

const TEMPLATE: &str = r#"// A trimtab model. `trimtab explain` gives its rules in words.
// An unknown feature is NAN, so do not compile this with -ffast-math or -ffinite-math-only.

#ifndef TRIMTAB_MODEL_H
#define TRIMTAB_MODEL_H

#include <math.h>
#include <string.h>

// The features, in the order that the functions take them.
static const char *const trimtab_model_features[] = {
    @features
};
enum { TRIMTAB_MODEL_FEATURES = sizeof trimtab_model_features / sizeof *trimtab_model_features };

static const char *const trimtab_model_names[] = {
    @names
    NULL,
};

static const struct { const char *site; int known; } trimtab_model_sites[] = {
    @sites
    {NULL, -1},
};

// An OpenMP region, or a loop of the Rust library.
typedef enum { TRIMTAB_MODEL_REGION, TRIMTAB_MODEL_LOOP } trimtab_model_door;

// How to run a launch.
typedef struct {
    const char *threads;   // "one", "free", "free/N", "cores" or "members"; NULL where no rule covers the launch
    const char *wait;      // "spin", "yield" or "sleep"
    const char *placement; // "spread" or "gathered"
    const char *grain;     // "whole", "coarse" or "fine"
    float confidence;      // the share of the training cases in which this was within 5% of the best
} trimtab_model_advice;

// The name of a known site.
static inline const char *trimtab_model_name(int known) { return trimtab_model_names[known]; }

// The index of the known site with this identity, or -1.
static inline int trimtab_model_find(const char *site) {
    int at = 0;
    while (trimtab_model_sites[at].site && strcmp(trimtab_model_sites[at].site, site)) at++;
    return trimtab_model_sites[at].known;
}

// The index of the known site that a timed region is taken for, or -1.
static inline int trimtab_model_recognise(const float *f) {
    (void)f;
    @recognise
    return -1;
}

// What to do. `known` is -1 for any other site.
static inline trimtab_model_advice trimtab_model_advise(trimtab_model_door door, int known, const float *f) {
    const int is_timed = !isnan(f[0]);
    (void)door, (void)known, (void)is_timed;
    @advise
    return (trimtab_model_advice){NULL, NULL, NULL, NULL, 0};
}

#endif
"#;

impl Syntax for C {
    fn template(&self) -> &'static str {
        TEMPLATE
    }

    fn text(&self, text: &str) -> String {
        // Three octal digits cannot run into what follows, and `?` could start a trigraph.
        let escape = |byte: u8| match byte {
            b' '..=b'~' if !b"\"\\?".contains(&byte) => char::from(byte).to_string(),
            _ => format!("\\{byte:03o}"),
        };
        format!("\"{}\"", text.bytes().map(escape).collect::<String>())
    }

    fn number(&self, number: f32) -> String {
        match number {
            f32::INFINITY => "INFINITY".into(),
            f32::NEG_INFINITY => "-INFINITY".into(),
            _ if number.is_nan() => "NAN".into(),
            _ => format!("{number:?}f"),
        }
    }

    fn when(&self, condition: &str) -> String {
        format!("if ({condition}) {{")
    }

    fn pair(&self, site: &str, index: usize) -> String {
        format!("{{{site}, {index}}},")
    }

    fn is_known(&self, index: usize) -> String {
        format!("known == {index}")
    }

    fn fits(&self, rule: &Rule) -> String {
        let not = if rule.stage == Stage::Timed { "" } else { "!" };
        format!("door == TRIMTAB_MODEL_{} && {not}is_timed", rule.door.word().to_uppercase())
    }

    fn give_advice(&self, advice: &Advice) -> String {
        let (Action { share, wait, placement, grain }, confidence) = (advice.action, self.number(advice.confidence));
        format!(r#"return (trimtab_model_advice){{"{share}", "{wait}", "{placement}", "{grain}", {confidence}}};"#)
    }

    fn give_index(&self, index: usize) -> String {
        format!("return {index};")
    }
}
