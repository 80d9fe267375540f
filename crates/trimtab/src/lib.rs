#![doc = include_str!("../README.md")]

pub mod choice;
mod compile;
mod feature;
mod launch;
mod ops;
mod pattern;
mod policy;
mod report;
mod scope;
mod scratch;
mod source;
mod tiles;
mod view;

pub use feature::Feature;
pub use ops::{Combine, Fold, Max, MaxLoc, Min, MinLoc, Number, Operator, Product, Reduction, Sum};
pub use pattern::{
    collect, exclusive_scan, exclusive_scan_in_place, forall, join, reduce, scan, scan_in_place, try_collect,
    try_forall,
};
pub use policy::{Policy, max_threads, set_max_threads};
pub use report::{Tuned, report};
pub use scope::with_feature;
pub use scratch::Scratch;
pub use source::{
    Chunks, ChunksMut, Distinct, IndexSet, Indexed, Integer, IntoSource, Pinned, Repeated, Scatter, Selection, Strided,
    chunks, chunks_mut, indexed, strided,
};
#[cfg(feature = "ndarray")]
pub use view::LayoutError;
pub use view::{ColumnMajor, Elements, Layout, Permuted, RowMajor, View, ViewMut, Windows};
