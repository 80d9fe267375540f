//! glibc's `_dl_find_object`: the one question that the loader answers without a lock.

use std::ffi::c_int;

use super::Module;

/// Room for a `struct dl_find_object`.
type Answer = [usize; 16];
type Find = unsafe extern "C" fn(address: usize, answer: &mut Answer) -> c_int;

/// A module's start, end, link map and unwinding table, which tell it from a later one in its place.
pub(super) type Mapping = [usize; 4];

#[derive(Clone, Copy)]
pub(super) struct Finder(Find);

impl Finder {
    /// `None` before glibc 2.35.
    pub fn among(modules: &[Module]) -> Option<Self> {
        let libc = modules.iter().find(|module| module.soname() == Some(c"libc.so.6"))?;
        // SAFETY: this is the function's signature, and the C library is never unloaded.
        libc.defines(c"_dl_find_object").map(|address| Self(unsafe { std::mem::transmute::<usize, Find>(address) }))
    }

    /// What is loaded now where `module` starts.
    pub fn mapping(self, module: &Module) -> Option<Mapping> {
        let (first, _) = module.segments(libc::PT_LOAD).next()?;
        let mut answer = Answer::default();
        // SAFETY: any address may be asked about, and the answer fits.
        let status = unsafe { self.0(first.start, &mut answer) };
        let [_flags, start, end, link_map, unwinding, ..] = answer;
        (status == 0).then_some([start, end, link_map, unwinding])
    }
}
