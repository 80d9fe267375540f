//! The process-wide loop of sense, decide, run and record.
