//! The OpenMP environment variables, places and affinity formats.
