//! The ELF modules loaded in this process, read from memory.
//!
//! Nothing here calls `dlopen`, `dlsym` or `dladdr`: the loader's main lock may be held by a thread that waits for us.
//! So may the lock of its list, which only the making of a [`Snapshot`] takes.

mod bind;
mod dynamic;
mod finder;
mod identity;
mod imports;
mod list;
mod module;
mod redirect;
mod snapshot;
mod symbols;

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(not(target_arch = "x86_64"), path = "unsupported.rs")]
mod arch;

pub(crate) use imports::Slot;
pub use imports::{Import, ImportKind};
pub use module::Module;
pub use snapshot::Snapshot;
