//! One open perf event. The program may close its descriptor, and reuse the number, at any time.

use std::ffi::c_int;
use std::io;

use perf_event_open_sys::{bindings as perf, ioctls, perf_event_open};

pub(super) struct Descriptor {
    number: c_int,
    /// The kernel never gives two events the same one.
    id: u64,
}

impl Descriptor {
    /// A stopped counter of the calling thread's time in user space, which `perf_event_paranoid` 2 allows.
    pub fn open(kind: u32, config: u64) -> io::Result<Self> {
        let mut attributes = perf::perf_event_attr::default();
        (attributes.size, attributes.type_, attributes.config) = (size_of_val(&attributes) as u32, kind, config);
        attributes.read_format = (perf::PERF_FORMAT_TOTAL_TIME_ENABLED | perf::PERF_FORMAT_TOTAL_TIME_RUNNING).into();
        attributes.set_disabled(1);
        attributes.set_exclude_kernel(1);
        attributes.set_exclude_hv(1);
        // SAFETY: the attributes are whole, and state their size.
        let number = unsafe { perf_event_open(&raw mut attributes, 0, -1, -1, perf::PERF_FLAG_FD_CLOEXEC.into()) };
        if number < 0 {
            return Err(io::Error::last_os_error());
        }
        // If this fails, another thread has closed it already.
        Ok(Self { number, id: id_of(number).ok_or_else(io::Error::last_os_error)? })
    }

    /// Starts counting, and says whether it has.
    pub fn enable(&self) -> bool {
        // SAFETY: the request takes no pointer.
        self.is_ours() && unsafe { ioctls::ENABLE(self.number, 0) } == 0
    }

    /// The count so far, if it is whole.
    pub fn read(&self) -> Option<u64> {
        self.is_ours().then_some(())?;
        let mut reading = [0u64; 3];
        // SAFETY: the pointer and the length describe `reading`.
        let length = unsafe { libc::read(self.number, reading.as_mut_ptr().cast(), size_of_val(&reading)) };
        whole(reading).filter(|_| length == size_of_val(&reading) as isize)
    }

    fn is_ours(&self) -> bool {
        id_of(self.number) == Some(self.id)
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        if self.is_ours() {
            // SAFETY: the descriptor is still the one that was opened here.
            unsafe { libc::close(self.number) };
        }
    }
}

fn id_of(number: c_int) -> Option<u64> {
    let mut id = 0;
    // SAFETY: the request writes one `u64`, and files of other kinds refuse it.
    (unsafe { ioctls::ID(number, &raw mut id) } == 0).then_some(id)
}

/// An event that had a counter for only part of the time has missed an unknown amount.
fn whole([count, enabled_ns, running_ns]: [u64; 3]) -> Option<u64> {
    (running_ns > 0 && running_ns == enabled_ns).then_some(count)
}

/// Perf's software events stand in for hardware ones, which virtual machines seldom have.
#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::os::fd::AsRawFd;

    use super::*;
    use crate::counters::tests::touch_pages;

    /// `None` where the system allows no perf events at all.
    fn page_faults() -> Option<Descriptor> {
        match Descriptor::open(perf::PERF_TYPE_SOFTWARE, perf::PERF_COUNT_SW_PAGE_FAULTS.into()) {
            Err(error) if matches!(error.raw_os_error(), Some(libc::EPERM | libc::EACCES | libc::ENOSYS)) => {
                eprintln!("skipped: perf_event_open: {error}");
                None
            }
            opened => Some(opened.unwrap()),
        }
    }

    #[test]
    fn a_partial_count_is_no_count() {
        assert_eq!([[7, 90, 90], [0, 90, 90], [7, 90, 89], [0, 90, 0]].map(whole), [Some(7), Some(0), None, None]);
    }

    #[test]
    fn counts_once_enabled_and_closes_itself() {
        let Some(counter) = page_faults() else { return };
        touch_pages(500);
        assert_eq!(counter.read(), None);
        assert!(counter.enable());
        touch_pages(100);
        assert!((100..500).contains(&counter.read().unwrap()));
        let Descriptor { number, id } = counter;
        // SAFETY: the request takes no argument.
        assert_eq!(unsafe { libc::fcntl(number, libc::F_GETFD) }, libc::FD_CLOEXEC);
        drop(counter);
        assert_ne!(id_of(number), Some(id));
    }

    #[test]
    fn a_reused_number_is_neither_read_nor_closed() {
        let (Some(other), file) = (page_faults(), File::open("/dev/zero").unwrap()) else { return };
        assert!(other.enable());
        for replacement in [file.as_raw_fd(), other.number] {
            let counter = page_faults().unwrap();
            let number = counter.number;
            // SAFETY: both descriptors are this test's.
            assert_eq!(unsafe { libc::dup2(replacement, number) }, number);
            assert_eq!((counter.enable(), counter.read()), (false, None));
            drop(counter);
            // SAFETY: the copy is this test's.
            assert_eq!(unsafe { libc::close(number) }, 0);
        }
    }
}
