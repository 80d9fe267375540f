//! Actions in plain words.

use trimtab_space::model::{Action, Door, Share};
use trimtab_space::{Grain, Placement, Wait};

/// What `action` does, such as `a thread for each free core, spinning`.
pub fn describe(action: Action, door: Door) -> String {
    let mut parts = vec![match action.share {
        Share::One => return "one thread".into(),
        Share::Free(0) => "a thread for each free core".into(),
        Share::Free(halvings) => format!("a thread for every {} free cores", 1u64 << halvings.min(63)),
        Share::Cores => "a thread for each core, free or not".into(),
        Share::Members => "a thread for each member".to_string(),
    }];
    if door == Door::Region {
        parts.push(match action.wait {
            Wait::Spin => "spinning".into(),
            Wait::Yield => "yielding".into(),
            Wait::Sleep => "sleeping".into(),
        });
        parts.extend((action.placement == Placement::Gathered).then(|| "all on one core".into()));
    }
    match action.grain {
        Grain::Whole => parts.push("one block each".into()),
        Grain::Coarse => {}
        Grain::Fine => parts.push("in small chunks".into()),
    }
    parts.join(", ")
}
