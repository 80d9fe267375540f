//! Places values along a chart's side, and labels round ones.

use serde::Serialize;

/// Values that differ by more than this factor get a logarithmic axis.
const WIDE: f64 = 20.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Seconds,
    /// Parts of one, shown as percentages.
    Share,
    /// Whole numbers.
    Count,
    /// How many times as much.
    Factor,
    /// Whatever the title says.
    Plain,
}

#[derive(Clone, Serialize)]
pub struct Axis {
    title: String,
    ticks: Vec<Tick>,
    /// The ends, as logarithms on a logarithmic axis.
    #[serde(skip)]
    ends: (f64, f64),
    #[serde(skip)]
    is_logarithmic: bool,
}

#[derive(Clone, Serialize)]
pub struct Tick {
    pub at: f64,
    pub label: String,
}

impl Axis {
    /// From zero to exactly `most`.
    pub fn up_to(title: &str, unit: Unit, most: f64) -> Axis {
        Axis::linear(title, unit, 0.0, if most > 0.0 { most } else { 1.0 })
    }

    /// Around the values, and logarithmic if they are all positive and far apart.
    pub fn around(title: &str, unit: Unit, values: impl Iterator<Item = f64>) -> Axis {
        let (least, most) = extremes(values);
        if least > 0.0 && most > WIDE * least {
            return Axis::logarithmic(title, unit, [least, most].into_iter());
        }
        // Halves are taken first, since the difference of two finite numbers may not be finite.
        let margin = ((most / 2.0 - least / 2.0) * 0.12).max(most.abs() * 1e-4);
        let margin = if margin > 1e-300 { margin } else { 1.0 };
        let low = if least >= 0.0 { (least - margin).max(0.0) } else { least - margin };
        Axis::linear(title, unit, low.max(f64::MIN), (most + margin).min(f64::MAX))
    }

    /// Around the positive values.
    pub fn logarithmic(title: &str, unit: Unit, values: impl Iterator<Item = f64>) -> Axis {
        let (least, most) = extremes(values.map(f64::log10));
        let margin = ((most - least) * 0.05).max((0.8 - (most - least)) / 2.0);
        let ends = (least - margin, most + margin);
        let mut axis = Axis { title: format!("{title} (log scale)"), ticks: Vec::new(), ends, is_logarithmic: true };
        let leads: &[f64] = match ends.1 - ends.0 {
            ..1.7 => &[1.0, 2.0, 5.0],
            ..2.6 => &[1.0, 3.0],
            _ => &[1.0],
        };
        let powers = (ends.0.floor() as i32..=ends.1 as i32).step_by(((ends.1 - ends.0) / 5.0).ceil() as usize);
        for value in powers.flat_map(|power| leads.iter().map(move |lead| lead * 10f64.powi(power))) {
            if (ends.0..=ends.1).contains(&value.log10()) {
                axis.ticks.push(Tick { at: axis.place(value), label: label(unit, value, value) });
            }
        }
        axis
    }

    fn linear(title: &str, unit: Unit, low: f64, high: f64) -> Axis {
        let mut axis = Axis { title: title.into(), ticks: Vec::new(), ends: (low, high), is_logarithmic: false };
        let rough = high / 5.0 - low / 5.0;
        let power = 10f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|lead| lead * power).find(|step| *step >= rough * 0.999);
        let step = step.unwrap_or(10.0 * power).max(if unit == Unit::Count { 1.0 } else { 0.0 });
        let values = (0..=6).map(|index| ((low / step).ceil() + f64::from(index)) * step);
        for value in values.take_while(|value| *value - step * 1e-6 <= high) {
            axis.ticks.push(Tick { at: axis.place(value), label: label(unit, value, high.abs().max(low.abs())) });
        }
        axis
    }

    /// How far along the axis a value lies, from 0 to 100.
    pub fn place(&self, value: f64) -> f64 {
        let (value, (low, high)) = (if self.is_logarithmic { value.log10() } else { value }, self.ends);
        let share = (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0);
        if share.is_nan() { 0.0 } else { rounded(share.clamp(0.0, 1.0) * 100.0) }
    }
}

/// A place with no more digits than a screen can show.
pub fn rounded(place: f64) -> f64 {
    (place * 100.0).round() / 100.0
}

fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let finite = values.filter(|value| value.is_finite()).map(|value| (value, value));
    finite.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0))
}

/// A round value, in the multiple of its unit that suits `size`.
fn label(unit: Unit, value: f64, size: f64) -> String {
    let multiples: &[(f64, f64, &str)] = match unit {
        Unit::Seconds => &[(1.0, 1.0, " s"), (1e-3, 1e-3, " ms"), (1e-6, 1e-6, " µs"), (0.0, 1e-9, " ns")],
        Unit::Share => &[(0.0, 0.01, "%")],
        Unit::Factor => &[(0.0, 1.0, "×")],
        Unit::Count | Unit::Plain => &[(1e12, 1.0, ""), (1e9, 1e9, "G"), (1e6, 1e6, "M"), (1e4, 1e3, "k")],
    };
    let (_, multiple, suffix) = multiples.iter().find(|(from, ..)| size >= from * 0.999).unwrap_or(&(0.0, 1.0, ""));
    match format!("{:.8e}", value / multiple).parse::<f64>().unwrap_or(value) {
        0.0 => "0".into(),
        number if (1e-4..1e7).contains(&number.abs()) => format!("{number}{suffix}"),
        number => format!("{number:e}{suffix}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> Vec<&str> {
        axis.ticks.iter().map(|tick| &*tick.label).collect()
    }

    #[test]
    fn ticks_are_round_and_have_units() {
        assert_eq!(labels(&Axis::up_to("", Unit::Seconds, 0.35)), ["0", "100 ms", "200 ms", "300 ms"]);
        assert_eq!(labels(&Axis::up_to("", Unit::Count, 2.0)), ["0", "1", "2"]);
        let wide = Axis::around("", Unit::Seconds, [2e-7, 3e-3].into_iter());
        assert_eq!(labels(&wide), ["1 µs", "10 µs", "100 µs", "1 ms"]);
    }

    #[test]
    fn any_values_get_a_few_distinct_ticks_and_a_place() {
        let numbers = [f64::MIN, -3.0, -1e-320, 0.0, 1e-320, 1e-9, 1.0, 1.000_000_1, 7.0, 1e300, f64::MAX, f64::NAN];
        for (a, b) in numbers.iter().flat_map(|&a| numbers.map(|b| (a, b))) {
            let axis = Axis::around("", Unit::Plain, [a, b].into_iter());
            let mut labels = labels(&axis);
            labels.dedup();
            assert!((1..=7).contains(&labels.len()) && labels.len() == axis.ticks.len(), "{a} {b}: {labels:?}");
            assert!((0.0..=100.0).contains(&axis.place(a)), "{a} {b}");
        }
    }
}
