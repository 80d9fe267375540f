//! The history of every tuning run, in SQLite.

#![forbid(unsafe_code)]
