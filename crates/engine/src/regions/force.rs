//! `TRIMTAB_FORCE`, which fixes every choice, for tests and measurements.

use trimtab_space::{Config, Placement, Space, Wait};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Force {
    threads: Option<u32>,
    /// No member is carried.
    pub own: bool,
    wait: Option<Wait>,
    placement: Option<Placement>,
}

impl Force {
    pub fn parse(text: &str) -> Result<Option<Force>, String> {
        let mut force = Force::default();
        for word in text.to_ascii_lowercase().split(',').map(str::trim).filter(|word| !word.is_empty()) {
            match word {
                "own" => force.own = true,
                "spin" => force.wait = Some(Wait::Spin),
                "yield" => force.wait = Some(Wait::Yield),
                "sleep" => force.wait = Some(Wait::Sleep),
                "spread" => force.placement = Some(Placement::Spread),
                "gathered" => force.placement = Some(Placement::Gathered),
                _ => {
                    let threads =
                        word.strip_prefix("threads=").and_then(|number| number.parse().ok()).filter(|&n| n > 0);
                    force.threads =
                        Some(threads.ok_or("expected threads=N, own, spin, yield, sleep, spread or gathered")?);
                }
            }
        }
        Ok((force != Force::default()).then_some(force))
    }

    /// `chosen`, with whatever is forced. Threads that outnumber the free cores do not spin unless told to.
    pub fn apply(self, chosen: Config, space: Space, free: u32) -> Config {
        let threads =
            self.threads.filter(|_| space.carriable).map_or(chosen.threads, |threads| threads.min(space.members));
        let fallback = if chosen.wait == Wait::Spin && threads > free { Wait::Yield } else { chosen.wait };
        Config { threads, wait: self.wait.unwrap_or(fallback), placement: self.placement.unwrap_or(chosen.placement) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_combine_in_any_case() {
        let expected = Force { threads: Some(3), own: false, wait: Some(Wait::Sleep), placement: None };
        assert_eq!(Force::parse(" Threads=3, SLEEP,"), Ok(Some(expected)));
        assert_eq!(Force::parse(""), Ok(None));
        assert!(Force::parse("threads=0").is_err() && Force::parse("fast").is_err());
    }

    #[test]
    fn a_site_that_cannot_be_carried_keeps_its_threads() {
        let chosen = Config { threads: 4, wait: Wait::Spin, placement: Placement::Spread };
        let force = Force::parse("threads=1").unwrap().unwrap();
        let threads = |carriable| force.apply(chosen, Space { members: 4, carriable, fixed_wait: None }, 4).threads;
        assert_eq!((threads(true), threads(false)), (1, 4));
    }
}
