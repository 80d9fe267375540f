//! Costs and configs, as a person should read them.

use trimtab_space::params::Config;
use trimtab_tune::session::Gain;
use trimtab_tune::spec::Objective;

use crate::words::{figures, time};

/// A cost in its objective's own terms.
pub fn amount(objective: &Objective, cost: f64) -> String {
    let value = objective.shown(cost);
    match objective.unit() {
        "s" => time(value),
        unit => format!("{} {unit}", number(value)).trim_end().into(),
    }
}

/// A whole number in full, and any other to four figures or more.
pub fn number(value: f64) -> String {
    match value.abs() {
        size if size != 0.0 && !(1e-4..1e15).contains(&size) => format!("{value:.3e}"),
        _ if value.fract() == 0.0 => (value + 0.0).to_string(),
        size => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
    }
}

/// How the objective's value at `cost` differs from the baseline's: `-12.5%`, or a difference where there is no ratio.
pub fn change(objective: &Objective, gain: &Gain, cost: f64) -> String {
    let (old, new) = (objective.shown(gain.baseline), objective.shown(cost));
    let sign = if new < old { '-' } else { '+' };
    match gain.factor(cost) {
        _ if new == old => "no change".into(),
        Some(_) => format!("{sign}{}%", figures(((new - old) / old).abs() * 100.0)),
        None => format!("{sign}{}", number((new - old).abs())),
    }
}

pub fn settings(config: &Config) -> String {
    config.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_figures() {
        let shown = [-0.0, 1_234_567.0, 0.012_345_6, -12.345_6, 1234.6, 1.5e-9].map(number);
        assert_eq!(shown, ["0", "1234567", "0.01235", "-12.35", "1235", "1.500e-9"]);
    }
}
