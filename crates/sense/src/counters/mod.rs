//! Counts hardware and software events of the calling thread.
//!
//! Every count is exact: one that the kernel could keep for only part of the time is left out, never scaled.
//! Descriptors are close-on-exec and are held only while counting. Nothing here panics or prints; `errno` may change.

mod descriptor;
mod event;

use self::descriptor::Descriptor;
pub use self::event::Event;
use self::event::Source;
use crate::machine::{ThreadId, thread_id};

/// The general counters that an Intel core gives each of its hardware threads at least. AMD's and Arm's have more.
const COUNTERS: usize = 4;

/// The events that this process can open on this machine. Without a PMU, as in many virtual machines, those are only
/// the software ones.
pub fn available() -> Vec<Event> {
    Event::ALL.iter().copied().filter(|&event| Counting::start(&[event]).is_some()).collect()
}

/// Splits events into groups that can be counted at once. Software events take no counter, so each group has them all.
pub fn groups(events: &[Event]) -> Vec<Vec<Event>> {
    let (hardware, software): (Vec<_>, Vec<_>) =
        Event::ALL.iter().filter(|event| events.contains(event)).partition(|event| event.is_hardware());
    if hardware.is_empty() && !software.is_empty() {
        return vec![software];
    }
    hardware.chunks(COUNTERS).map(|group| [group, &software].concat()).collect()
}

/// Events being counted on one thread. Dropping it gives its descriptors back.
pub struct Counting {
    thread: ThreadId,
    counters: Vec<(Event, Counter)>,
}

enum Counter {
    Perf(Descriptor),
    Usage { of: fn(&libc::rusage) -> libc::c_long, before: libc::c_long },
}

impl Counting {
    /// Starts counting those of the events that open; `None` if none does.
    ///
    /// With a hardware event this can take milliseconds, when the kernel has had none open for a while.
    pub fn start(events: &[Event]) -> Option<Self> {
        let open = |&event: &Event| match event.source() {
            Source::Perf(kind, config) => Some((event, Counter::Perf(Descriptor::open(kind, config).ok()?))),
            Source::Usage(of) => Some((event, Counter::Usage { of, before: 0 })),
        };
        // Opening may sleep and fault, so nothing starts until all are open.
        let mut counters: Vec<_> = events.iter().filter_map(open).collect();
        let (thread, usage) = (thread_id(), usage());
        counters.retain_mut(|(_, counter)| match counter {
            Counter::Perf(descriptor) => descriptor.enable(),
            Counter::Usage { of, before } => usage.as_ref().map(|usage| *before = of(usage)).is_some(),
        });
        (!counters.is_empty()).then_some(Self { thread, counters })
    }

    /// The counts since the start, in the order asked for. An event is left out if it had to share its counter or the
    /// program closed its descriptor. All are, on another thread than the one that started or in a forked child.
    pub fn stop(self) -> Vec<(Event, u64)> {
        if thread_id() != self.thread {
            return Vec::new();
        }
        let usage = usage();
        let count = |counter: &Counter| match counter {
            Counter::Perf(descriptor) => descriptor.read(),
            Counter::Usage { of, before } => (of(usage.as_ref()?) - before).try_into().ok(),
        };
        self.counters.iter().filter_map(|(event, counter)| Some((*event, count(counter)?))).collect()
    }
}

fn usage() -> Option<libc::rusage> {
    let mut usage = std::mem::MaybeUninit::zeroed();
    // SAFETY: the call fills the structure, which holds only integers.
    unsafe { (libc::getrusage(libc::RUSAGE_THREAD, usage.as_mut_ptr()) == 0).then(|| usage.assume_init()) }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const SOFTWARE: [Event; 2] = [Event::PageFaults, Event::ContextSwitches];

    /// Each page has a mapping of its own, so that no huge page can serve several.
    pub(super) fn touch_pages(pages: usize) {
        for _ in 0..pages {
            let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            // SAFETY: the mapping is new, and only this function uses it.
            unsafe {
                let page = libc::mmap(std::ptr::null_mut(), 1, access, kind, -1, 0);
                assert_ne!(page, libc::MAP_FAILED);
                page.cast::<u8>().write_volatile(1);
                libc::munmap(page, 1);
            }
        }
    }

    #[test]
    fn software_events_count_this_thread_since_the_start() {
        touch_pages(1000);
        let counting = Counting::start(&SOFTWARE).unwrap();
        std::thread::spawn(|| touch_pages(1000)).join().unwrap();
        touch_pages(100);
        (0..5).for_each(|_| std::thread::sleep(Duration::from_millis(10)));
        let counts = counting.stop();
        assert!(matches!(counts[..], [(Event::PageFaults, 100..1000), (Event::ContextSwitches, 1..)]), "{counts:?}");
    }

    #[test]
    fn only_available_events_are_reported() {
        let available = available();
        assert!(available.ends_with(&SOFTWARE));
        let counts = Counting::start(Event::ALL).unwrap().stop();
        assert!(counts.len() >= 2 && counts.iter().all(|(event, _)| available.contains(event)), "{counts:?}");
        assert!(Counting::start(&[]).is_none());
    }

    #[test]
    fn another_thread_gets_no_counts() {
        let counting = Counting::start(&SOFTWARE).unwrap();
        assert_eq!(std::thread::spawn(|| counting.stop()).join().unwrap(), []);
    }

    #[test]
    fn a_forked_child_gets_no_counts() {
        let counting = Counting::start(Event::ALL).unwrap();
        let mut status = -1;
        // SAFETY: the child only frees memory, which glibc allows, and ends at once.
        unsafe {
            match libc::fork() {
                0 => libc::_exit(counting.stop().len() as i32),
                child => assert_eq!(libc::waitpid(child, &raw mut status, 0), child),
            }
        }
        assert_eq!(status, 0);
        assert!(counting.stop().len() >= 2);
    }

    #[test]
    fn groups_share_out_hardware_events_and_repeat_software_ones() {
        let all = groups(Event::ALL);
        assert!(all.iter().all(|group| group.ends_with(&SOFTWARE) && group.len() <= COUNTERS + SOFTWARE.len()));
        let hardware =
            |events: &[Event]| events.iter().copied().filter(|event| event.is_hardware()).collect::<Vec<_>>();
        assert_eq!(hardware(&all.concat()), hardware(Event::ALL));
        assert_eq!(groups(&SOFTWARE), [SOFTWARE]);
        assert_eq!(groups(&[Event::Cycles, Event::Cycles]), [[Event::Cycles]]);
        assert!(groups(&[]).is_empty());
    }
}
