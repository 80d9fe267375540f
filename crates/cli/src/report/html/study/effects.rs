//! Which parameters mattered, and what each of their values cost.

use std::collections::BTreeMap;

use trimtab_search::importance;
use trimtab_space::params::{Config, Domain, Parameter, Space, Value};

use super::Search;
use crate::report::html::parts::{Bar, Block, Colour, Drawing, Figure, Key, LONGEST_NAME, Stretch, Swatch};
use crate::words::{count, percent, shortened};

const MOST_PARAMETERS: usize = 12;
const MOST_GROUPS: usize = 8;
/// A parameter with more texts than this is a label, and no setting.
const MOST_CATEGORIES: usize = 256;

/// The first costs of the configs that have each value.
type Costs<'a> = BTreeMap<&'a Value, Vec<f64>>;

/// Configs with like values of one parameter.
struct Group {
    label: String,
    configs: usize,
    quartiles: [f64; 3],
}

/// Returns a sentence for the gist, if any parameter mattered.
pub fn add(blocks: &mut Vec<Block>, search: &Search) -> Option<String> {
    let mut parameters = BTreeMap::<&str, Costs>::new();
    for (tried, costs) in search.finished() {
        for (name, value) in &tried.config {
            parameters.entry(name).or_default().entry(value).or_default().push(costs[0]);
        }
    }
    parameters.retain(|_, values| values.len() > 1);
    let (aim, shares) = (&search.aims[0], shares(search, &parameters));
    let short = |name: &str| shortened(name, LONGEST_NAME / 2);
    let bar = |&(name, share): &(&str, f64)| Bar {
        label: short(name),
        value: percent(share),
        stretches: vec![Stretch::new(0.0, 100.0 * share, Colour::Blue, String::new())],
        ..Bar::default()
    };
    blocks.push(match shares.is_empty() {
        true => Block::Text(format!("These trials do not show which parameters change {}.", aim.name)),
        false => Block::Figure(Figure::new(
            "What mattered",
            format!("Each parameter's share of the variation in {} that the trials explain.", aim.name),
            Vec::new(),
            Drawing::Bars { axis: None, bars: shares.iter().take(MOST_PARAMETERS).map(bar).collect() },
        )),
    });

    let mut names: Vec<_> = parameters.keys().copied().collect();
    names.sort_by_key(|name| shares.iter().position(|share| share.0 == *name).unwrap_or(usize::MAX));
    let shown: Vec<_> = names.iter().take(MOST_PARAMETERS).map(|name| (name, groups(&parameters[name]))).collect();
    let axis = aim.axis(shown.iter().flat_map(|(_, groups)| groups).flat_map(|group| group.quartiles));
    let bar = |group: &Group| {
        let [low, median, high] = group.quartiles.map(|cost| axis.place(aim.value(cost)));
        let tip = format!("{} to {}", aim.amount(group.quartiles[0]), aim.amount(group.quartiles[2]));
        Bar {
            label: short(&group.label),
            aside: format!("({})", count(group.configs, "config")),
            value: aim.amount(group.quartiles[1]),
            stretches: vec![Stretch::new(low.min(high), low.max(high), Colour::Sky, tip)],
            mark: Some(median),
            details: Vec::new(),
        }
    };
    let legend = [Key::new("middle half", Colour::Sky, Swatch::Area), Key::new("median", Colour::Ink, Swatch::Line)];
    let figure = |(name, groups): &(&&str, Vec<Group>)| {
        let drawing = Drawing::Bars { axis: Some(axis.clone()), bars: groups.iter().map(bar).collect() };
        Figure::new(format!("Effect of {}", short(name)), "", legend.to_vec(), drawing)
    };
    if !shown.is_empty() {
        let mut text =
            "A search tries good values together, so a value may look good for the company it kept.".to_owned();
        if names.len() > shown.len() {
            text += &format!(" Not drawn: {}.", count(names.len() - shown.len(), "more parameter"));
        }
        blocks.extend([Block::Figures(shown.iter().map(figure).collect()), Block::Text(text)]);
    }
    shares.first().map(|(name, _)| format!(" The parameter that mattered most is {}.", short(name)))
}

/// An imported study has no space and may have any names, so one is made from the values, with numbers for names.
fn shares<'a>(search: &Search, parameters: &BTreeMap<&'a str, Costs>) -> Vec<(&'a str, f64)> {
    let domain = |values: &Costs| match values.keys().map(|value| number(value)).collect::<Option<Vec<_>>>() {
        Some(numbers) => {
            let (low, high) = (numbers.iter().copied().reduce(f64::min)?, numbers.into_iter().reduce(f64::max)?);
            Some(Domain::Reals { low, high, log: false })
        }
        None if values.len() > MOST_CATEGORIES => None,
        None => Some(Domain::Categories(values.keys().copied().cloned().collect())),
    };
    let aliases: BTreeMap<_, _> =
        parameters.keys().zip(0..).map(|(&name, index)| (name, format!("p{index}"))).collect();
    let parameter = |(name, values): (&&str, &Costs)| {
        Some(Parameter { name: aliases[name].clone(), domain: domain(values)?, default: None, when: None })
    };
    let Ok(space) = Space::new(parameters.iter().filter_map(parameter).collect(), Vec::new()) else {
        return Vec::new();
    };
    let renamed = |config: &Config| {
        config.iter().filter_map(|(name, value)| Some((aliases.get(&**name)?.clone(), value.clone()))).collect()
    };
    let trials: Vec<_> = search.tried.iter().map(|tried| (renamed(&tried.config), tried.outcome.clone())).collect();
    let named = |(alias, share): (String, f64)| Some((*aliases.iter().find(|entry| *entry.1 == alias)?.0, share));
    importance(&space, &trials).into_iter().filter_map(named).collect()
}

fn number(value: &Value) -> Option<f64> {
    value.number().filter(|_| !matches!(value, Value::Bool(_)))
}

/// Numbers in order, with neighbours together where there are many. Other values by cost, with the worst together.
fn groups(costs: &Costs) -> Vec<Group> {
    let group = |label: String, values: &[&Value]| {
        let mut costs: Vec<f64> = values.iter().flat_map(|value| &costs[value]).copied().collect();
        costs.sort_by(f64::total_cmp);
        let quartile = |share: f64| {
            let at = share * (costs.len() - 1) as f64;
            costs[at as usize] * (1.0 - at.fract()) + costs[at.ceil() as usize] * at.fract()
        };
        Group { label, configs: costs.len(), quartiles: [0.25, 0.5, 0.75].map(quartile) }
    };
    let mut values: Vec<_> = costs.keys().copied().collect();
    if values.iter().all(|value| number(value).is_some()) {
        values.sort_by(|a, b| number(a).unwrap_or(0.0).total_cmp(&number(b).unwrap_or(0.0)));
        let size = if values.len() > MOST_GROUPS { values.len().div_ceil(MOST_GROUPS - 2) } else { 1 };
        let label = |run: &[&Value]| match run {
            [first, .., last] => format!("{first} to {last}"),
            _ => run[0].to_string(),
        };
        return values.chunks(size).map(|run| group(label(run), run)).collect();
    }
    let mut groups: Vec<_> = values.into_iter().map(|value| (value, group(value.to_string(), &[value]))).collect();
    groups.sort_by(|a, b| a.1.quartiles[1].total_cmp(&b.1.quartiles[1]));
    let kept = if groups.len() > MOST_GROUPS { MOST_GROUPS - 1 } else { groups.len() };
    let rest: Vec<_> = groups.drain(kept..).map(|(value, _)| value).collect();
    let others = (!rest.is_empty()).then(|| group(count(rest.len(), "other value"), &rest));
    groups.into_iter().map(|(_, group)| group).chain(others).collect()
}
