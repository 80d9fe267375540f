//! Moments, which the history counts in Unix milliseconds.

use std::time::{SystemTime, UNIX_EPOCH};

use chrono::{DateTime, FixedOffset, NaiveDateTime, SecondsFormat};

/// The last moment that has a year of four digits.
pub(crate) const LATEST: u64 = 253_402_300_799_999;

/// The present.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
}

/// A moment in the form of RFC 3339, in UTC.
pub fn text(at: u64) -> String {
    let moment = DateTime::from_timestamp_millis(at.min(LATEST) as i64).unwrap_or_default();
    moment.to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// Reads RFC 3339. A time with no zone is taken as UTC.
pub(crate) fn parse(text: &str) -> Option<u64> {
    let zoned = text.parse::<DateTime<FixedOffset>>().map(|moment| moment.to_utc());
    let moment = zoned.or_else(|_| text.replacen(' ', "T", 1).parse::<NaiveDateTime>().map(|moment| moment.and_utc()));
    moment.ok()?.timestamp_millis().try_into().ok()
}
