//! Parameters with their constraints.

use std::collections::HashSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::error::quoted;
use super::expression::{Bounds, Expression};
use super::{Config, Order, Parameter, SpaceError, Step, Value, Walk};

const MOST_PARAMETERS: usize = 1000;

/// The configs that a search chooses among, of which there is at least one. It is cheap to clone.
///
/// A constraint whose result depends on an inactive parameter does not apply. One that divides by zero or overflows
/// is broken. In both cases a condition is false.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Written", try_from = "Written")]
pub struct Space {
    written: Arc<Written>,
    pub(super) rules: Arc<Rules>,
    example: Arc<Config>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Written {
    parameters: Vec<Parameter>,
    constraints: Vec<String>,
}

#[derive(Debug)]
pub(super) struct Rules {
    pub constraints: Vec<Expression>,
    /// One for each parameter, as are the bounds.
    pub conditions: Vec<Option<Expression>>,
    pub bounds: Vec<Bounds>,
}

impl Space {
    /// Checks the names, domains, defaults and expressions, and that some config is allowed.
    pub fn new(mut parameters: Vec<Parameter>, constraints: Vec<String>) -> Result<Space, SpaceError> {
        check_parameters(&mut parameters)?;
        let condition = |(index, Parameter { name, when, .. }): (usize, &Parameter)| {
            let Some(source) = when else { return Ok(None) };
            let error = |why| SpaceError::in_parameter(name, format!("condition {}: {why}", quoted(source)));
            Expression::new(source, &parameters, index).map(Some).map_err(error)
        };
        let constraint = |source: &String| {
            Expression::new(source, &parameters, parameters.len())
                .map_err(|why| SpaceError(format!("constraint {}: {why}", quoted(source))))
        };
        let rules = Rules {
            conditions: parameters.iter().enumerate().map(condition).collect::<Result<_, _>>()?,
            constraints: constraints.iter().map(constraint).collect::<Result<_, _>>()?,
            bounds: parameters.iter().map(|parameter| Bounds::of_domain(&parameter.domain)).collect(),
        };
        let written = Arc::new(Written { parameters, constraints });
        let mut space = Space { written, rules: Arc::new(rules), example: Arc::default() };
        space.example = Arc::new(space.find_example()?);
        Ok(space)
    }

    /// In the order given.
    pub fn parameters(&self) -> &[Parameter] {
        &self.written.parameters
    }

    /// As they were written.
    pub fn constraints(&self) -> &[String] {
        &self.written.constraints
    }

    /// The product of the domains' sizes, before conditions and constraints, or `u128::MAX` if it is more. `None` if
    /// any is of reals.
    pub fn combinations(&self) -> Option<u128> {
        self.parameters().iter().try_fold(1u128, |product, next| Some(product.saturating_mul(next.domain.count()?)))
    }

    /// The config with these values, one from each parameter's domain, less the inactive ones. `None` if it breaks a
    /// constraint.
    pub fn config_of(&self, values: &[Value]) -> Option<Config> {
        if values.len() != self.parameters().len() {
            return None;
        }
        let active = self.active(|index| values.get(index))?;
        self.broken(&active).is_none().then(|| self.named(active))
    }

    /// Whether [`Space::config_of`] gives a config. It is faster, as it builds none.
    pub fn permits(&self, values: &[Value]) -> bool {
        values.len() == self.parameters().len()
            && self.active(|index| values.get(index)).is_some_and(|active| self.broken(&active).is_none())
    }

    /// Whether it has exactly the active parameters, each within its domain, and breaks no constraint.
    pub fn allows(&self, config: &Config) -> bool {
        let value_of = |index: usize| {
            let Parameter { name, domain, .. } = &self.parameters()[index];
            config.get(name).filter(|value| domain.contains(value))
        };
        self.active(value_of)
            .is_some_and(|active| active.iter().flatten().count() == config.len() && self.broken(&active).is_none())
    }

    /// The untuned config, if every parameter that is active in it has a default.
    pub fn defaults(&self) -> Option<Config> {
        self.active_defaults().map(|active| self.named(active))
    }

    /// One config that it allows: the defaults, if there are any.
    pub fn example(&self) -> &Config {
        &self.example
    }

    /// Goes through the allowed configs, one at a time.
    pub fn walk(&self, order: Order) -> Walk {
        Walk::new(self.clone(), order)
    }

    fn active_defaults(&self) -> Option<Vec<Option<&Value>>> {
        self.active(|index| self.parameters()[index].default.as_ref())
    }

    /// The value of each parameter that is active, or `None` if one of those has none.
    fn active<'a>(&'a self, value_of: impl Fn(usize) -> Option<&'a Value>) -> Option<Vec<Option<&'a Value>>> {
        let mut active = Vec::with_capacity(self.parameters().len());
        for (index, condition) in self.rules.conditions.iter().enumerate() {
            let is_active = condition.as_ref().is_none_or(|when| when.test(&|read| active[read]) == Ok(true));
            active.push(if is_active { Some(value_of(index)?) } else { None });
        }
        Some(active)
    }

    fn broken(&self, active: &[Option<&Value>]) -> Option<usize> {
        self.rules.constraints.iter().position(|constraint| !constraint.permits(&|read| active[read]))
    }

    pub(super) fn named<'a>(&self, active: impl IntoIterator<Item = Option<&'a Value>>) -> Config {
        let pairs = self.parameters().iter().zip(active);
        pairs.filter_map(|(parameter, value)| Some((parameter.name.clone(), value?.clone()))).collect()
    }

    fn find_example(&self) -> Result<Config, SpaceError> {
        let shown = |index: usize| quoted(&self.constraints()[index]);
        if let Some(active) = self.active_defaults() {
            return match self.broken(&active) {
                Some(index) => Err(SpaceError(format!("the defaults break the constraint {}", shown(index)))),
                None => Ok(self.named(active)),
            };
        }
        let shuffled = (0..32).map(|seed| (Order::Shuffled { seed }, 2_000));
        let mut last = (Step::Paused, Vec::new());
        for (order, steps) in shuffled.chain([(Order::Rising { reals: 1001 }, Walk::PATIENCE)]) {
            let mut walk = self.walk(order);
            match walk.advance(&mut { steps }) {
                Step::Found(config) => return Ok(config),
                step => last = (step, walk.obstacles().map(shown).collect()),
            }
        }
        let obstacles = last.1.join(" and ");
        Err(SpaceError(if last.0 == Step::Finished && self.combinations().is_some() {
            format!("the space is empty: no config satisfies {obstacles}")
        } else {
            format!(
                "the space seems empty: no config was found that satisfies {obstacles}; \
                 if there is one, narrow the ranges or give it as the defaults"
            )
        }))
    }
}

/// Also spells each default as its domain does.
fn check_parameters(parameters: &mut [Parameter]) -> Result<(), SpaceError> {
    if parameters.is_empty() {
        return Err(SpaceError("there are no parameters to tune".into()));
    }
    if parameters.len() > MOST_PARAMETERS {
        return Err(SpaceError(format!("there are {} parameters; the limit is {MOST_PARAMETERS}", parameters.len())));
    }
    let mut names = HashSet::new();
    for Parameter { name, domain, default, .. } in parameters {
        if name.trim().is_empty() || name.contains(char::is_control) {
            return Err(SpaceError(format!("{name:?} cannot be a parameter's name")));
        }
        if !names.insert(name.clone()) {
            return Err(SpaceError::in_parameter(name, "it is given twice"));
        }
        if let Some(why) = domain.fault() {
            return Err(SpaceError::in_parameter(name, why));
        }
        if let Some(value) = default {
            let outside = || SpaceError::in_parameter(name, format!("its default `{value}` is not among its values"));
            *value = domain.own(value).ok_or_else(outside)?;
        }
    }
    Ok(())
}

impl PartialEq for Space {
    fn eq(&self, other: &Space) -> bool {
        self.written == other.written
    }
}

impl From<Space> for Written {
    fn from(space: Space) -> Written {
        Arc::unwrap_or_clone(space.written)
    }
}

impl TryFrom<Written> for Space {
    type Error = SpaceError;

    fn try_from(written: Written) -> Result<Space, SpaceError> {
        Space::new(written.parameters, written.constraints)
    }
}
