//! The OpenMP runtime that trimtab preloads.
