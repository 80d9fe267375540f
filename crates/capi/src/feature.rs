//! Features as plain values.

use crate::arguments::array;
use crate::status::{Failure, trimtab_status::*};
use std::ffi::{CStr, c_char};
use trimtab::Feature;

/// The most features of one context.
pub const TRIMTAB_MAX_FEATURES: usize = 16;

/// Marks a feature made from a null text, so that the call that receives it can fail.
const NULL_TEXT: u64 = u64::MAX - 1;

/// A value that may change what is fastest. Make it with `trimtab_number` or `trimtab_text`. It may be kept and copied.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct trimtab_feature {
    opaque: u64,
}

/// A number as a feature. Whole numbers up to 16 are each tuned apart, and others by half octaves.
#[unsafe(no_mangle)]
pub extern "C" fn trimtab_number(number: f64) -> trimtab_feature {
    trimtab_feature { opaque: Feature::from(number).to_bits() }
}

/// A text as a feature. If `text` is null, the call that is given the feature fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn trimtab_text(text: *const c_char) -> trimtab_feature {
    if text.is_null() {
        return trimtab_feature { opaque: NULL_TEXT };
    }
    // SAFETY: the header's contract.
    let text = unsafe { CStr::from_ptr(text) };
    // Escaping keeps texts in other encodings apart.
    let feature =
        text.to_str().map_or_else(|_| Feature::from(&text.to_bytes().escape_ascii().to_string()), Feature::from);
    trimtab_feature { opaque: feature.to_bits() }
}

/// Calls `body` with the features, which must be null or `count` long.
#[inline]
pub unsafe fn with_features<R>(
    features: *const trimtab_feature,
    count: usize,
    body: impl FnOnce(&[Feature]) -> R,
) -> Result<R, Failure> {
    if count > TRIMTAB_MAX_FEATURES {
        return Err(Failure(TRIMTAB_INVALID, format!("{count} features are more than {TRIMTAB_MAX_FEATURES}")));
    }
    let mut converted = [Feature::from_bits(0); TRIMTAB_MAX_FEATURES];
    // SAFETY: the caller's promise.
    for (to, from) in converted.iter_mut().zip(unsafe { array(features, count, "features") }?) {
        if from.opaque == NULL_TEXT {
            return Err(Failure(TRIMTAB_NULL, "the text of a feature is null".into()));
        }
        *to = Feature::from_bits(from.opaque);
    }
    Ok(body(&converted[..count]))
}
