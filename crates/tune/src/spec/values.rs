//! A parameter as the user declares it: lists such as `16,32,64` and ranges such as `1..64`.

use anyhow::{Context, Result, bail, ensure};
use trimtab_space::params::{Domain, Parameter, Value};

const MOST_LISTED: usize = 10_000;
const RANGE_FORMS: &str = "a range is like 1..64, 0..100:10, 1..4096:x2, 0.1..0.9 or 1e-6..1:log";

/// A parameter that the space has yet to check.
#[derive(Clone, Debug)]
pub struct Declared {
    pub(super) parameter: Parameter,
    /// Its value in the baseline if it has no default: the first of a list, or the middle of a range.
    pub(super) guess: Value,
}

impl Declared {
    /// Reads one range, or a list of values and ranges with commas between them. `\,` is a comma in a value.
    pub fn parse(name: &str, text: &str) -> Result<Declared> {
        ensure!(!text.is_empty(), "`{name}` has no values");
        let mut items = split_at_commas(text);
        if items.iter().all(|item| number(item.trim()).is_some() || is_range(item)) {
            items = items.iter().map(|item| item.trim().into()).collect();
        }
        if let [only] = &items[..]
            && is_range(only)
        {
            let domain = range(only)?;
            return Ok(Declared::new(name, middle(&domain), domain));
        }
        let mut listed = Vec::new();
        for item in items {
            if !is_range(&item) {
                listed.push(item);
                continue;
            }
            let domain = range(&item)?;
            let count = domain.count().filter(|&count| count <= MOST_LISTED as u128);
            let count = count.with_context(|| format!("a range in a list may have at most {MOST_LISTED} values"))?;
            listed.extend((0..count).map(|index| domain.nth(index).to_string()));
        }
        Declared::list(name, &listed)
    }

    /// Numbers are ordered by size. Any other list is of categories.
    pub fn list(name: &str, items: &[String]) -> Result<Declared> {
        let first = items.first().with_context(|| format!("`{name}` has no values"))?;
        let numbers: Option<Vec<_>> = items.iter().map(|item| Some((number(item)?, Value::parse(item)))).collect();
        let domain = match numbers {
            Some(mut numbers) => {
                numbers.sort_by(|a, b| a.0.total_cmp(&b.0));
                Domain::Ordered(numbers.into_iter().map(|(_, value)| value).collect())
            }
            None => Domain::Categories(items.iter().map(|item| Value::parse(item)).collect()),
        };
        Ok(Declared::new(name, Value::parse(first), domain))
    }

    fn new(name: &str, guess: Value, domain: Domain) -> Declared {
        Declared { parameter: Parameter { name: name.into(), domain, default: None, when: None }, guess }
    }

    pub(super) fn from_parameter(parameter: Parameter) -> Declared {
        let guess = parameter.domain.listed().first().cloned().unwrap_or_else(|| middle(&parameter.domain));
        Declared { parameter, guess }
    }

    /// What placeholders call it.
    pub fn name(&self) -> &str {
        &self.parameter.name
    }

    /// Takes the values of `other`. The condition stays, and so does a default that is among them.
    pub fn take_values(&mut self, other: Declared) {
        self.parameter.default.take_if(|default| !other.parameter.domain.contains(default));
        (self.parameter.domain, self.guess) = (other.parameter.domain, other.guess);
    }

    /// Names one of its values as the default. A number may be spelt in any way.
    pub fn set_default(&mut self, text: &str) -> Result<()> {
        let own = |text| self.parameter.domain.own(&Value::parse(text));
        let value = own(text).or_else(|| own(text.trim()));
        self.parameter.default = Some(value.with_context(|| format!("`{text}` is not a value of `{}`", self.name()))?);
        Ok(())
    }

    /// Makes it inactive where the condition is false.
    pub fn set_condition(&mut self, condition: &str) {
        self.parameter.when = Some(condition.trim().into());
    }

    /// Says whether neighbours in its list are alike.
    pub(super) fn set_ordered(&mut self, is_ordered: bool) -> Result<()> {
        let values = self.parameter.domain.listed().to_vec();
        if values.is_empty() {
            ensure!(is_ordered, "a range is always ordered; list its values to make them categories");
        } else {
            self.parameter.domain = if is_ordered { Domain::Ordered(values) } else { Domain::Categories(values) };
        }
        Ok(())
    }
}

/// The finite number that the text spells.
pub fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

fn whole(text: &str) -> Option<i64> {
    let exact = || number(text).filter(|number| number.fract() == 0.0 && number.abs() < 9e15).map(|it| it as i64);
    text.parse().ok().or_else(exact)
}

fn middle(domain: &Domain) -> Value {
    domain.at(0.5)
}

fn split_at_commas(text: &str) -> Vec<String> {
    let mut items: Vec<String> = Vec::new();
    for part in text.split(',') {
        match items.last_mut().filter(|last| last.ends_with('\\')) {
            Some(last) => last.replace_range(last.len() - 1.., &format!(",{part}")),
            None => items.push(part.into()),
        }
    }
    items
}

/// A path such as `../a` is not a range, but `1..x` is a faulty one.
fn is_range(text: &str) -> bool {
    text.split_once("..").is_some_and(|(low, high)| {
        number(low.trim()).is_some() || (low.trim().is_empty() && number(high.trim()).is_some())
    })
}

fn range(text: &str) -> Result<Domain> {
    let (ends, step) = text.split_once(':').map_or((text, None), |(ends, step)| (ends, Some(step.trim())));
    let (low_text, high_text) = ends.split_once("..").context(RANGE_FORMS)?;
    // `1...5` would otherwise end at .5.
    ensure!(!high_text.starts_with('.'), "{RANGE_FORMS}, not `{text}`");
    let ends = [low_text.trim(), high_text.trim_start_matches('=').trim()];
    let [Some(low), Some(high)] = ends.map(number) else { bail!("{RANGE_FORMS}, not `{text}`") };
    ensure!(low <= high, "the range `{text}` runs backwards");
    let is_padded = |end: &&str| matches!(end.as_bytes(), [b'0', b'0'..=b'9', ..]);
    ensure!(!ends.iter().any(is_padded), "a range gives plain numbers; list the values to keep leading zeros");
    let integers = match ends.map(|end| whole(end).filter(|_| !end.contains('.'))) {
        [Some(low), Some(high)] => Some((low, high)),
        _ => None,
    };
    let is_too_large = |end: &&str| end.parse::<i128>().is_ok() && end.parse::<i64>().is_err();
    ensure!(!ends.iter().any(is_too_large), "the ends of `{text}` must fit in 64 bits");

    let log = step.is_some_and(|step| step.eq_ignore_ascii_case("log"));
    ensure!(!log || low > 0.0, "the logarithmic range `{text}` must start above 0");
    let Some(step) = step.filter(|_| !log) else {
        return Ok(match integers {
            Some((low, high)) => Domain::Integers { low, high, step: 1, log },
            None => Domain::Reals { low, high, log },
        });
    };
    if let Some(factor) = step.strip_prefix(['x', 'X', '*']) {
        let factor = number(factor).filter(|&factor| factor > 1.0 && low > 0.0);
        let factor = factor.with_context(|| format!("`{text}` needs a factor above 1 and a start above 0"))?;
        return series(|index| low * factor.powi(index), low, high, integers.is_some());
    }
    let size = number(step).filter(|&size| size > 0.0).with_context(|| format!("{RANGE_FORMS}, not `{text}`"))?;
    match (integers, whole(step)) {
        (Some((low, high)), Some(step)) => Ok(Domain::Integers { low, high, step: step.unsigned_abs(), log: false }),
        _ => {
            let term = |index| Some(low + size * f64::from(index)).filter(|term| term.abs() > size * 1e-9);
            series(|index| term(index).unwrap_or(0.0), low, high, false)
        }
    }
}

/// The terms up to `high`, without the error that binary fractions would add to 0.1 + 0.2.
fn series(term: impl Fn(i32) -> f64, low: f64, high: f64, is_whole: bool) -> Result<Domain> {
    let tidy = |term: f64| if is_whole { term.round() } else { format!("{term:.11e}").parse().unwrap_or(term) };
    let later = (1..).map(|index| tidy(term(index))).take_while(|&term| term <= high).take(MOST_LISTED);
    let mut terms: Vec<_> = std::iter::once(low).chain(later).collect();
    ensure!(terms.len() <= MOST_LISTED, "these steps give more than {MOST_LISTED} values; leave the step out");
    terms.dedup();
    Ok(Domain::Ordered(terms.iter().map(|term| Value::parse(&term.to_string())).collect()))
}
