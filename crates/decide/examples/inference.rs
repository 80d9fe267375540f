//! Times one question to a model: `inference [MODEL]`. Launches between windows ask none.

use std::hint::black_box;
use std::time::Instant;

use trimtab_decide::{Guide, Models};
use trimtab_space::model::{Door, Feature, Features};
use trimtab_space::{Context, Space};

const QUESTIONS: usize = 4096;
const ROUNDS: usize = 301;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let trained = std::env::args().nth(1).map(std::fs::read_to_string).transpose()?;
    let models = &*Box::leak(Box::new(Models::new(trained.map(|text| text.parse()).transpose()?, true, true)));
    // Questions in no order, so that the branches are as hard to predict as they can be.
    let scattered = |at: usize, salt: u64| trimtab_space::fnv([(at as u64 ^ salt << 32).to_le_bytes()]) >> 20;
    let question = |at| {
        let (free, work_ns) = (1 + scattered(at, 1) as u32 % 2, 2f64.powf((scattered(at, 2) % 160) as f64 / 8.0 + 5.0));
        (Context { cores: 2, free, contended: free == 1, starved: false }, work_ns)
    };
    let questions: Vec<_> = (0..QUESTIONS).map(question).collect();
    for &door in Door::ALL {
        let mut features = Features([0.1; Features::SLOTS]);
        (features[Feature::Iterations], features[Feature::Instructions], features[Feature::Warm]) = (1e3, 200.0, 1.0);
        let guide = Guide::new(models, door, String::new, features, || [1.0; 3]);
        let space = Space { members: 2, carriable: true, fixed_wait: None };
        let round = |_| {
            let began = Instant::now();
            let answered = questions.iter().filter_map(|&(context, ns)| black_box(guide.advise(space, context, ns)));
            (answered.count(), began.elapsed().as_secs_f64() * 1e9 / QUESTIONS as f64)
        };
        let mut rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        rounds.sort_by(|a, b| a.1.total_cmp(&b.1));
        let (answered, ns) = rounds[ROUNDS / 2];
        println!("{door}: {ns:.1} ns a question, {answered} of {QUESTIONS} answered");
    }
    Ok(())
}
