//! The commands, through the real binary.

mod compare;
mod env;
mod history;
mod library;
mod programs;
mod real_jobs;
mod real_models;
mod real_recordings;
mod real_regions;
mod real_state;
mod record;
mod report;
mod report_browser;
mod report_files;
mod report_page;
mod report_sources;
mod report_trace;
mod run;
mod sandbox;
mod train;
mod train_table;
mod tune;
mod tune_options;
