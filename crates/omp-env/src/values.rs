//! The small kinds of value that several variables share: words, numbers, sizes and lists.

/// What `words` gives for `text`, in any case.
pub(crate) fn keyword<T: Copy>(text: &str, words: &[(&str, T)]) -> Option<T> {
    words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text.trim())).map(|&(_, value)| value)
}

pub(crate) fn boolean(text: &str) -> Option<bool> {
    keyword(text, &[("true", true), ("false", false)])
}

pub(crate) fn number(text: &str) -> Option<u64> {
    text.trim().parse().ok()
}

/// A number from 0 that fits the C `int` that will report it.
pub(crate) fn natural(text: &str) -> Option<i32> {
    number(text)?.try_into().ok()
}

/// As [`natural`], from 1.
pub(crate) fn positive(text: &str) -> Option<u32> {
    natural(text).filter(|&count| count > 0).map(i32::unsigned_abs)
}

pub(crate) fn list<T>(text: &str, item: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    text.split(',').map(item).collect()
}

/// A stack size in bytes. A bare number is in KiB.
pub(crate) fn stack_size(text: &str) -> Option<usize> {
    const ALLOWED: std::ops::RangeInclusive<u64> = 16 << 10..=1 << 40;
    let (count, unit) = split_unit(text)?;
    let shift = match unit.as_str() {
        "b" => 0,
        "" | "k" | "kb" | "kib" => 10,
        "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        _ => return None,
    };
    count.checked_mul(1 << shift).filter(|bytes| ALLOWED.contains(bytes))?.try_into().ok()
}

/// A spin count, which saturates: `u64::MAX` is for ever.
pub(crate) fn spin_count(text: &str) -> Option<u64> {
    keyword(text, &[("infinite", u64::MAX), ("infinity", u64::MAX)]).or_else(|| {
        let (count, unit) = split_unit(text)?;
        let power = keyword(&unit, &[("", 0), ("k", 1), ("m", 2), ("g", 3), ("t", 4)])?;
        Some(count.saturating_mul(1000u64.pow(power)))
    })
}

fn split_unit(text: &str) -> Option<(u64, String)> {
    let (count, unit) = text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()));
    Some((number(count)?, unit.trim().to_ascii_lowercase()))
}
