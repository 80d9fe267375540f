//! Making a choice, declaring its parameters and pinning them.

use crate::arguments::{array, output, shared, text};
use crate::status::{Failure, guarded, trimtab_status, trimtab_status::*};
use std::ffi::c_char;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use trimtab::choice::{Choices, Error, Parameter};

/// Named parameters that are tuned together. Any number of threads may use one at once.
pub struct trimtab_choice {
    pub(crate) name: String,
    declared: Mutex<Vec<(String, Values)>>,
    /// Made at the first use, with `declared` locked.
    choices: OnceLock<Choices>,
}

enum Values {
    Variants(Vec<String>),
    Integers(Vec<i64>),
    Reals(Vec<f64>),
    Range(i64, i64, i64),
}

impl trimtab_choice {
    #[inline]
    pub(crate) fn choices(&self) -> Result<&Choices, Failure> {
        if let Some(choices) = self.choices.get() {
            return Ok(choices);
        }
        let declared = self.lock();
        let choices = self.build(&declared)?;
        Ok(self.choices.get_or_init(|| choices))
    }

    fn add(&self, name: &str, values: Values) -> Result<(), Failure> {
        let mut declared = self.lock();
        if self.choices.get().is_some() {
            return Err(Failure(TRIMTAB_STATE, format!("choice `{}`: `{name}` comes after its first use", self.name)));
        }
        declared.push((name.into(), values));
        self.build(&declared).map(drop).map_err(|error| {
            declared.pop();
            error.into()
        })
    }

    fn build(&self, declared: &[(String, Values)]) -> Result<Choices, Error> {
        let variants: Vec<Vec<&str>> = declared.iter().map(|(_, values)| values.variants()).collect();
        let parameters = declared.iter().zip(&variants).map(|((name, values), variants)| match values {
            Values::Variants(_) => Parameter::variants(name, variants),
            Values::Integers(numbers) => Parameter::integers(name, numbers),
            Values::Reals(numbers) => Parameter::reals(name, numbers),
            &Values::Range(first, last, step) => Parameter::range(name, first..=last, step),
        });
        Choices::try_new(&self.name, &parameters.collect::<Vec<_>>())
    }

    fn lock(&self) -> MutexGuard<'_, Vec<(String, Values)>> {
        self.declared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Values {
    fn variants(&self) -> Vec<&str> {
        match self {
            Values::Variants(variants) => variants.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        }
    }
}

/// Makes a choice with no parameters. Add them before its first use. On failure `*choice` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_new(name: *const c_char, choice: *mut *mut trimtab_choice) -> trimtab_status {
    guarded(|| {
        // SAFETY: the header's contract.
        let (choice, name) = unsafe { (output(choice, "choice")?.write(std::ptr::null_mut()), text(name, "name")?) };
        let new = trimtab_choice { name: name.into(), declared: Mutex::default(), choices: OnceLock::new() };
        *choice = Box::into_raw(Box::new(new));
        Ok(())
    })
}

/// Frees a choice, which may be null. Neither it nor its scopes may be used afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_free(choice: *mut trimtab_choice) {
    if !choice.is_null() {
        // SAFETY: by the header's contract it came from `trimtab_new`, and is no longer in use.
        drop(unsafe { Box::from_raw(choice) });
    }
}

/// Adds a parameter of named alternatives that have no order. Each is tried.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_add_variants(
    choice: *mut trimtab_choice,
    name: *const c_char,
    variants: *const *const c_char,
    count: usize,
) -> trimtab_status {
    // SAFETY: the header's contract.
    guarded(|| unsafe {
        let variants = array(variants, count, "variants")?.iter().map(|&each| text(each, "variant").map(String::from));
        shared(choice, "choice")?.add(text(name, "name")?, Values::Variants(variants.collect::<Result<_, _>>()?))
    })
}

/// Adds a parameter of whole numbers, in an order in which neighbours cost about the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_add_integers(
    choice: *mut trimtab_choice,
    name: *const c_char,
    values: *const i64,
    count: usize,
) -> trimtab_status {
    // SAFETY: the header's contract.
    guarded(|| unsafe {
        shared(choice, "choice")?.add(text(name, "name")?, Values::Integers(array(values, count, "values")?.into()))
    })
}

/// Adds a parameter of real numbers, in an order in which neighbours cost about the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_add_reals(
    choice: *mut trimtab_choice,
    name: *const c_char,
    values: *const f64,
    count: usize,
) -> trimtab_status {
    // SAFETY: the header's contract.
    guarded(|| unsafe {
        shared(choice, "choice")?.add(text(name, "name")?, Values::Reals(array(values, count, "values")?.into()))
    })
}

/// Adds a parameter of every `step`th whole number from `first` to `last`. Only a few of a long range are tried.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_add_range(
    choice: *mut trimtab_choice,
    name: *const c_char,
    first: i64,
    last: i64,
    step: i64,
) -> trimtab_status {
    // SAFETY: the header's contract.
    guarded(|| unsafe { shared(choice, "choice")?.add(text(name, "name")?, Values::Range(first, last, step)) })
}

/// Holds the parameters in `settings`, such as "order=ikj,tile=64", and tunes the others. This replaces earlier pins,
/// so "" frees them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_pin(choice: *mut trimtab_choice, settings: *const c_char) -> trimtab_status {
    // SAFETY: the header's contract.
    guarded(|| unsafe { Ok(shared(choice, "choice")?.choices()?.pin(text(settings, "settings")?)?) })
}
