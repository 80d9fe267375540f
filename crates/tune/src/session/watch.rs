//! The output check over a whole sitting, in which the baseline's own output may change.

use std::collections::VecDeque;
use std::path::PathBuf;

use trimtab_space::params::Config;
use trimtab_store::Trial;

use crate::job::Ran;
use crate::sameness::Reference;

/// The check learns from the baseline's first runs, and from later ones only if they surprise it.
const FIRST_LESSONS: usize = 4;
const MOST_LESSONS: usize = 12;
const MOST_SUSPECTS: usize = 32;

/// The check for one input.
pub struct Watch {
    tolerance: f64,
    /// The names of the output files.
    pub files: Vec<PathBuf>,
    lessons: Vec<Ran>,
    reference: Option<Reference>,
    /// Rejected runs, each with the trial that it would otherwise have been. A printed date, say, can be the same in
    /// the baseline's first runs and change later.
    suspects: VecDeque<(Ran, Trial)>,
}

impl Watch {
    pub fn new(tolerance: f64) -> Watch {
        Watch { tolerance, files: Vec::new(), lessons: Vec::new(), reference: None, suspects: VecDeque::new() }
    }

    /// Learns from a run of the baseline, and returns the rejected trials that this clears.
    pub fn learn(&mut self, baseline: &Config, ran: Ran) -> Vec<Trial> {
        if self.lessons.len() >= FIRST_LESSONS && self.difference(baseline, &ran).is_none() {
            return Vec::new();
        }
        if self.lessons.len() == MOST_LESSONS {
            self.lessons.remove(FIRST_LESSONS);
        }
        self.lessons.push(ran);
        self.reference = Some(
            Reference::learn(baseline, &self.lessons.iter().collect::<Vec<_>>(), self.tolerance).naming(&self.files),
        );
        let suspects = std::mem::take(&mut self.suspects).into_iter();
        let (cleared, kept): (VecDeque<_>, _) =
            suspects.partition(|(ran, trial)| self.difference(&trial.config, ran).is_none());
        self.suspects = kept;
        cleared.into_iter().map(|(_, trial)| trial).collect()
    }

    /// How a candidate's output differs, if it does.
    pub fn judge(&mut self, ran: Ran, if_right: &Trial) -> Option<String> {
        let difference = self.difference(&if_right.config, &ran)?;
        if self.suspects.len() == MOST_SUSPECTS {
            self.suspects.pop_front();
        }
        self.suspects.push_back((ran, if_right.clone()));
        Some(difference)
    }

    pub fn ignored(&self) -> Option<String> {
        self.reference.as_ref()?.ignored()
    }

    /// Whether there is nothing to compare, so that any result would pass.
    pub fn is_blind(&self) -> bool {
        self.reference.as_ref().is_none_or(Reference::is_blind)
    }

    fn difference(&self, config: &Config, ran: &Ran) -> Option<String> {
        self.reference.as_ref()?.difference(config, ran)
    }
}
