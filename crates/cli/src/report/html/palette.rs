//! One colour for each config of a run, the same in every figure.

use std::collections::{BTreeMap, BTreeSet};

use trimtab_space::Config;

use super::parts::{Colour, Key, Swatch};
use crate::report::regions::Region;
use crate::report::wording;

pub const SERIAL: Colour = Colour::Blue;
pub const PARALLEL: Colour = Colour::Orange;
const THREADED: [Colour; 5] = [PARALLEL, Colour::Green, Colour::Pink, Colour::Sky, Colour::Red];

/// The threaded configs that have a colour of their own, the most used first.
pub struct Palette(Vec<Config>);

impl Palette {
    pub fn of(regions: &[Region]) -> Palette {
        let mut seconds = BTreeMap::<Config, f64>::new();
        for region in regions {
            for choice in region.choices.iter().filter(|choice| choice.config.threads > 1) {
                *seconds.entry(choice.config).or_default() +=
                    region.seconds * choice.launches as f64 / region.launches.max(1) as f64;
            }
        }
        let mut configs: Vec<_> = seconds.keys().copied().collect();
        configs.sort_by(|a, b| seconds[b].total_cmp(&seconds[a]));
        configs.truncate(THREADED.len());
        Palette(configs)
    }

    pub fn colour(&self, config: Config) -> Colour {
        let threaded = self.0.iter().position(|&other| other == config).map(|place| THREADED[place]);
        if config.threads == 1 { SERIAL } else { threaded.unwrap_or(Colour::Grey) }
    }

    pub fn key(&self, colour: Colour) -> Key {
        let config = self.0.iter().chain([&Config::ALONE]).find(|&&config| self.colour(config) == colour);
        Key::new(config.map_or("other choices".into(), |&config| wording::config(config)), colour, Swatch::Area)
    }

    pub fn legend(&self, configs: impl Iterator<Item = Config>) -> Vec<Key> {
        let colours: BTreeSet<_> = configs.map(|config| self.colour(config)).collect();
        colours.into_iter().map(|colour| self.key(colour)).collect()
    }

    /// Sums amounts by the colour of their configs.
    pub fn sums(&self, amounts: impl IntoIterator<Item = (Config, f64)>) -> BTreeMap<Colour, f64> {
        let mut sums = BTreeMap::new();
        amounts.into_iter().for_each(|(config, amount)| *sums.entry(self.colour(config)).or_default() += amount);
        sums
    }
}
