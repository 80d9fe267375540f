//! Named choices: a program's own parameters and code variants, tuned as it runs.

#![forbid(unsafe_code)]
