//! Scopes, which live in the caller's memory so that beginning one allocates nothing.

use crate::arguments::{output, shared, text};
use crate::choice::trimtab_choice;
use crate::feature::{trimtab_feature, with_features};
use crate::status::{Failure, guarded, trimtab_status, trimtab_status::*};
use std::ffi::c_char;
use trimtab::choice::{Config, Scope, Value};

/// What was chosen for one use of a choice. It needs no freeing, and can still be read after it has ended. One thread
/// at a time may end it or set its work.
#[repr(C)]
pub struct trimtab_scope {
    mark: u64,
    opaque: [u64; 15],
}

/// Tells a scope that holds something from one that is zeroed, or whose beginning failed.
const FILLED: u64 = u64::from_be_bytes(*b"trimtab1");

/// What a filled scope holds. It owns nothing, so C may move or forget it. The choice outlives it by contract.
#[repr(C)]
struct Held {
    mark: u64,
    choice: &'static trimtab_choice,
    config: Config<'static>,
    open: Option<Open>,
}

type Open = Scope<'static, Config<'static>>;

const _: () = assert!(size_of::<Held>() <= size_of::<trimtab_scope>());
const _: () = assert!(align_of::<Held>() <= align_of::<trimtab_scope>());

/// Checks `scope`, which must be null, zeroed or once passed to `fill`.
unsafe fn held(scope: *const trimtab_scope) -> Result<*mut Held, Failure> {
    // SAFETY: the caller's promise. The mark comes first.
    match unsafe { *shared(scope.cast::<u64>(), "scope")? } {
        FILLED => Ok(scope.cast::<Held>().cast_mut()),
        _ => Err(Failure(TRIMTAB_STATE, "the scope has not begun".into())),
    }
}

impl Held {
    fn not_open(&self) -> Failure {
        Failure(TRIMTAB_STATE, format!("choice `{}`: the scope is not open", self.choice.name))
    }

    fn close(&mut self) -> Result<Open, Failure> {
        self.open.take().ok_or_else(|| self.not_open())
    }

    fn wrong_kind(&self, name: &str, kind: &str) -> Failure {
        Failure(TRIMTAB_INVALID, format!("choice `{}`: `{name}` does not hold {kind}", self.choice.name))
    }
}

/// Needs the header's contract to hold for its pointers.
#[inline]
unsafe fn fill(
    choice: *const trimtab_choice,
    features: *const trimtab_feature,
    count: usize,
    scope: *mut trimtab_scope,
    is_timed: bool,
) -> trimtab_status {
    // SAFETY: the caller's promise. `Held` fits in a scope, as asserted above.
    guarded(|| unsafe {
        output(scope.cast::<u64>(), "scope")?.write(0);
        let choice = shared(choice, "choice")?;
        let choices = choice.choices()?;
        with_features(features, count, |features| {
            let open = is_timed.then(|| choices.begin(features));
            let config = open.as_ref().map_or_else(|| choices.best(features), Scope::value);
            scope.cast::<Held>().write(Held { mark: FILLED, choice, config, open });
        })
    })
}

/// Picks values for the context of `count` features, and starts timing. End the scope with `trimtab_end`,
/// `trimtab_report` or `trimtab_cancel`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_begin(
    choice: *mut trimtab_choice,
    features: *const trimtab_feature,
    count: usize,
    scope: *mut trimtab_scope,
) -> trimtab_status {
    // SAFETY: the header's contract.
    unsafe { fill(choice, features, count, scope, true) }
}

/// Gives the best values so far for a context, as a scope that has already ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_best(
    choice: *mut trimtab_choice,
    features: *const trimtab_feature,
    count: usize,
    scope: *mut trimtab_scope,
) -> trimtab_status {
    // SAFETY: the header's contract.
    unsafe { fill(choice, features, count, scope, false) }
}

/// Ends a scope, whose cost is its time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_end(scope: *mut trimtab_scope) -> trimtab_status {
    // SAFETY: the header's contract.
    guarded(|| unsafe { &mut *held(scope)? }.close().map(drop))
}

/// Ends a scope with a cost of zero or more in place of its time. Infinity marks values that cannot be used. A bad cost
/// cancels the scope.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_report(scope: *mut trimtab_scope, cost: f64) -> trimtab_status {
    // SAFETY: the header's contract.
    guarded(|| Ok(unsafe { &mut *held(scope)? }.close()?.report(cost)?))
}

/// Ends a scope without counting it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_cancel(scope: *mut trimtab_scope) -> trimtab_status {
    // SAFETY: the header's contract.
    guarded(|| unsafe { &mut *held(scope)? }.close().map(Scope::cancel))
}

/// Divides an open scope's cost by an amount of work. With no work, or a bad amount, the scope is not counted.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_set_work(scope: *mut trimtab_scope, amount: f64) -> trimtab_status {
    guarded(|| {
        // SAFETY: the header's contract.
        let held = unsafe { &mut *held(scope)? };
        let Some(open) = &mut held.open else { return Err(held.not_open()) };
        Ok(open.set_work(amount)?)
    })
}

/// Needs the header's contract to hold for its pointers.
#[inline]
unsafe fn read<T>(
    scope: *const trimtab_scope,
    name: *const c_char,
    result: *mut T,
    get: impl FnOnce(&Held, &str) -> Result<T, Failure>,
) -> trimtab_status {
    guarded(|| {
        // SAFETY: the caller's promise.
        let (held, name, result) = unsafe { (&*held(scope)?, text(name, "name")?, output(result, "result")?) };
        result.write(get(held, name)?);
        Ok(())
    })
}

/// Gives the position, from zero, of a parameter's value among those declared. This is how to read variants.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_get_index(
    scope: *const trimtab_scope,
    name: *const c_char,
    result: *mut usize,
) -> trimtab_status {
    let get = |held: &Held, name: &str| {
        usize::try_from(held.config.position(name)?).map_err(|_| held.wrong_kind(name, "few enough values to index"))
    };
    // SAFETY: the header's contract.
    unsafe { read(scope, name, result, get) }
}

/// Gives the value of a parameter of whole numbers, or of a range.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_get_integer(
    scope: *const trimtab_scope,
    name: *const c_char,
    result: *mut i64,
) -> trimtab_status {
    let get = |held: &Held, name: &str| match held.config.get(name)? {
        Value::Integer(number) => Ok(number),
        _ => Err(held.wrong_kind(name, "integers")),
    };
    // SAFETY: the header's contract.
    unsafe { read(scope, name, result, get) }
}

/// Gives the value of a parameter of real numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_get_real(
    scope: *const trimtab_scope,
    name: *const c_char,
    result: *mut f64,
) -> trimtab_status {
    let get = |held: &Held, name: &str| match held.config.get(name)? {
        Value::Real(number) => Ok(number),
        _ => Err(held.wrong_kind(name, "reals")),
    };
    // SAFETY: the header's contract.
    unsafe { read(scope, name, result, get) }
}

/// Writes all the values, in the form that `trimtab_pin` takes, to a buffer of `size` bytes. Unless `length` is null,
/// it gets the text's length without the terminator. A size of zero asks only for that; otherwise the text must fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_describe(
    scope: *const trimtab_scope,
    buffer: *mut c_char,
    size: usize,
    length: *mut usize,
) -> trimtab_status {
    // SAFETY: the header's contract. The text and its terminator are copied only if they fit.
    guarded(|| unsafe {
        let text = (*held(scope)?).config.to_string();
        if !length.is_null() {
            length.write(text.len());
        }
        if size == 0 {
            return Ok(());
        }
        output(buffer, "buffer")?.write(0);
        if text.len() >= size {
            return Err(Failure(TRIMTAB_INVALID, format!("the buffer has {size} bytes, and needs {}", text.len() + 1)));
        }
        buffer.copy_from_nonoverlapping(text.as_ptr().cast(), text.len());
        buffer.add(text.len()).write(0);
        Ok(())
    })
}
