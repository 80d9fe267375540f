//! What a site does in each of a recording's time slices, round after round.

use trimtab_space::model::{Action, Door, Feature, Features, Setting, Share};
use trimtab_space::{Placement, Wait};

#[derive(Clone, Copy)]
pub struct Turn {
    pub setting: Setting,
    /// Its neighbours run as they never would in a tuned run, so its cost is not to be noted.
    pub is_misleading: bool,
}

/// Every site goes through the actions of the one with the most, so that they keep in step. `is_open` says whether any
/// has an open schedule.
pub fn turns(door: Door, features: &Features, is_open: bool) -> Vec<Turn> {
    let mut freest = *features;
    (freest[Feature::Carriable], freest[Feature::OpenSchedule]) = (1.0, is_open.into());
    let mut actions = Action::distinct(door, &freest);
    // With one core left, brief regions run on one thread if they can. Those that cannot are timed beside that, since
    // threads that every region wakes answer several times sooner.
    let context = features.context();
    let is_cramped = door == Door::Region && context.contended && context.free == 1;
    actions.extend(is_cramped.then_some(Action { wait: Wait::Sleep, placement: Placement::Spread, ..Action::SERIAL }));
    let turn = |action: Action| Turn {
        setting: action.resolve(door, features),
        is_misleading: is_cramped && features[Feature::Carriable] == 0.0 && action.share != Share::One,
    };
    actions.into_iter().map(turn).collect()
}

#[cfg(test)]
mod tests {
    use trimtab_space::Context;

    use super::*;

    #[test]
    fn under_load_an_uncarried_team_is_timed_in_both_placements_while_the_rest_run_on_one_thread() {
        let [carried, uncarried] = [true, false].map(|carriable| {
            let mut features = Features::default();
            features.set_situation(2, carriable, Context { cores: 2, free: 1, contended: true, starved: true });
            turns(Door::Region, &features, false)
        });
        let noted = carried.iter().zip(&uncarried).filter(|(_, own)| !own.is_misleading);
        let pairs: Vec<_> =
            noted.map(|(other, own)| (other.setting.config.threads, own.setting.config.placement)).collect();
        assert_eq!(pairs, [(1, Placement::Gathered), (1, Placement::Spread)]);
        assert!(carried.len() == uncarried.len() && carried.iter().any(|turn| turn.setting.config.threads == 2));
    }
}
