//! Reads counters on the opening thread for a few of a region's launches, where a recording or a model asks for them.

use std::sync::OnceLock;

use trimtab_sense::counters::{self, Counting, Event};

use crate::learning::{Extras, Learning, rate};

const PREFIX: &str = "counter:";
/// A model only has to recognise the region, which these many launches are enough for.
const FOR_A_MODEL: u32 = 4;

/// See the module's summary.
pub struct Counter {
    events: &'static [Event],
    /// The last observation that may be counted.
    until: u32,
    open: Option<Counting>,
}

/// What one launch made the counters rise by.
pub struct Counts {
    pub rises: Vec<(String, u64)>,
    pub ns: u64,
}

impl Counts {
    pub fn rates(&self) -> Extras {
        self.rises.iter().map(|(name, rise)| (name.clone(), rate(*rise, self.ns))).collect()
    }
}

/// Each recording has one group, since a processor counts only a few events at once.
fn choose_events(learning: &Learning) -> Vec<Event> {
    if let Some(recorder) = learning.recorder.as_ref().filter(|recorder| recorder.explores()) {
        let groups = counters::groups(&counters::available());
        return groups.iter().cycle().nth(recorder.turn as usize % groups.len().max(1)).cloned().unwrap_or_default();
    }
    learning.wanted_extras().iter().filter_map(|name| Event::from_name(name.strip_prefix(PREFIX)?)).collect()
}

impl Counter {
    /// `None` if nothing asks for counts. A site that the model has needs no recognising.
    pub fn new(learning: &Learning, is_known: bool) -> Option<Counter> {
        static EVENTS: OnceLock<Vec<Event>> = OnceLock::new();
        // As elsewhere, no thread waits for another's slow start.
        let events = EVENTS.get().unwrap_or_else(|| {
            let events = choose_events(learning);
            EVENTS.get_or_init(|| events)
        });
        let explores = learning.recorder.as_ref().is_some_and(|recorder| recorder.explores());
        let until = if explores { u32::MAX } else { FOR_A_MODEL };
        (!events.is_empty() && (explores || !is_known)).then_some(Counter { events, until, open: None })
    }

    /// The tuner's observation with this number, from one, is about to begin.
    pub fn start(&mut self, observation: u32) {
        if observation <= self.until && observation.is_power_of_two() {
            self.open = Counting::start(self.events);
        }
    }

    /// It has ended, after `ns`.
    pub fn stop(&mut self, ns: u64) -> Option<Counts> {
        let rises =
            self.open.take()?.stop().into_iter().map(|(event, rise)| (format!("{PREFIX}{}", event.name()), rise));
        Some(Counts { rises: rises.collect(), ns: ns.max(1) })
    }
}
