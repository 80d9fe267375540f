//! Pointing a slot somewhere else.

use std::io;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::Module;
use super::bind::keeping_errno;

impl Module {
    /// Stores `target` in `slot` atomically, lifting the loader's write protection meanwhile. `errno` is preserved.
    ///
    /// # Errors
    /// If the slot is misaligned or outside the module's writable segments, or the protection cannot be lifted.
    ///
    /// # Safety
    /// The module must be relocated and stay loaded, and `target` must suit every use that it makes of the slot.
    /// Calls for one module must not overlap, or one may protect the page under another.
    pub unsafe fn redirect(&self, slot: usize, target: usize) -> io::Result<()> {
        let writable = self.segments(libc::PT_LOAD).any(|(range, flags)| {
            flags & libc::PF_W != 0 && range.contains(&slot) && range.end - slot >= size_of::<usize>()
        });
        if !writable || !slot.is_multiple_of(align_of::<usize>()) {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        // SAFETY: the slot is aligned and mapped, and each branch below stores only while it is writable.
        let store = || unsafe { AtomicUsize::from_ptr(slot as *mut usize) }.store(target, Ordering::Release);
        // SAFETY: `sysconf` has no preconditions.
        let page_size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let page_of = |address: usize| address & !(page_size - 1);
        let relro = self.relro();
        // The loader rounds both ends down.
        if !(page_of(relro.start)..page_of(relro.end)).contains(&slot) {
            store();
            return Ok(());
        }
        let protect = |protection| {
            // SAFETY: the page is the module's data, and stays readable.
            let status = unsafe { libc::mprotect(page_of(slot) as *mut _, page_size, protection) };
            if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
        };
        keeping_errno(|| {
            let protected = !is_writable(slot);
            protect(libc::PROT_READ | libc::PROT_WRITE)?;
            store();
            if protected {
                // The store is done, and a page that stays writable harms nobody.
                let _ = protect(libc::PROT_READ);
            }
            Ok(())
        })
    }
}

/// Whether a page is writable now. Whoever made it so may rely on that, so we must not protect it.
fn is_writable(address: usize) -> bool {
    let or_with_zero = libc::FUTEX_OP_OR << 28;
    let operation = libc::FUTEX_WAKE_OP | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the kernel rewrites the word atomically with its own value, or reports that it cannot.
    unsafe { libc::syscall(libc::SYS_futex, address, operation, 0usize, 0usize, address, or_with_zero) >= 0 }
}
