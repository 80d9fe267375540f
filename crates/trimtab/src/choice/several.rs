//! A choice of several named parameters.

use super::{Config, Error, Parameter, Scope, parameter::Checked, tuner::Tuner};
use crate::Feature;
use std::{fmt, sync::OnceLock};
use trimtab_decide::lattice::Shape;

/// Finds the fastest combination of several [`Parameter`]s, for each context.
///
/// ```
/// use trimtab::choice::{Choices, Parameter};
///
/// static GEMM: Choices =
///     Choices::new("gemm", &[Parameter::variants("order", &["ijk", "ikj"]), Parameter::range("tile", 8..=512, 8)]);
///
/// # fn multiply(_: usize, _: &str, _: i64) {}
/// let n = 300;
/// GEMM.run(&[n.into()], |config| multiply(n, config.variant("order"), config.integer("tile")));
/// println!("best: {}", GEMM.best(&[n.into()]));
/// ```
pub struct Choices {
    /// What [`Choices::new`] was given. It cannot allocate, so the first use checks and copies this.
    unchecked: (&'static str, &'static [Parameter<'static>]),
    declaration: OnceLock<Declaration>,
}

pub(super) struct Declaration {
    pub parameters: Vec<Checked>,
    pub shape: Shape,
    tuner: Tuner,
}

impl Choices {
    /// Choices for a `static`. Its first use panics if [`try_new`](Choices::try_new) would have failed.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// static BLUR: Choices = Choices::new("blur", &[Parameter::integers("tile", &[16, 64])]);
    /// ```
    pub const fn new(name: &'static str, parameters: &'static [Parameter<'static>]) -> Choices {
        Choices { unchecked: (name, parameters), declaration: OnceLock::new() }
    }

    /// Choices that are declared at run time. The names and values are copied.
    ///
    /// # Errors
    /// If there are no parameters, a parameter has no values, a name is malformed, a name or value is repeated, a value
    /// is NaN, a step is not positive, or there are 2⁶⁴ combinations or more.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// let rows = 1080;
    /// let blur = Choices::try_new("blur", &[Parameter::range("band", 1..=rows, 1)])?;
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    pub fn try_new(name: &str, parameters: &[Parameter]) -> Result<Choices, Error> {
        Ok(Choices { unchecked: ("", &[]), declaration: Declaration::new(name, parameters)?.into() })
    }

    /// Calls `body` with a config, and times it.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// # static BLUR: Choices = Choices::new("blur", &[Parameter::integers("tile", &[16, 64])]);
    /// let tiles = BLUR.run(&[], |config| 1024 / config.integer("tile"));
    /// ```
    #[inline]
    pub fn run<R>(&self, features: &[Feature], body: impl FnOnce(Config<'_>) -> R) -> R {
        let scope = self.begin(features);
        body(scope.value())
    }

    /// Picks a config, and times the [`Scope`] that holds it.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// # static BLUR: Choices = Choices::new("blur", &[Parameter::integers("tile", &[16, 64])]);
    /// let scope = BLUR.begin(&[1920.into(), 1080.into()]);
    /// assert_eq!(scope.integer("tile"), 16);
    /// ```
    #[inline]
    pub fn begin(&self, features: &[Feature]) -> Scope<'_, Config<'_>> {
        let declaration = self.declaration();
        let (point, trial) = declaration.tuner.begin(features);
        Scope::new(Config { declaration, point }, &declaration.tuner, trial)
    }

    /// The best config so far. For a context that has not run, it is that of the most similar one.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// # static BLUR: Choices = Choices::new("blur", &[Parameter::integers("tile", &[16, 64])]);
    /// assert_eq!(BLUR.best(&[]).to_string(), "tile=16");
    /// ```
    pub fn best(&self, features: &[Feature]) -> Config<'_> {
        let declaration = self.declaration();
        Config { declaration, point: declaration.tuner.best(features) }
    }

    /// Holds the parameters in `settings`, such as `order=ikj,tile=64`, for a run that can be reproduced. This replaces
    /// earlier pins, and the other parameters are searched again.
    ///
    /// # Errors
    /// If a setting is malformed or repeated, or its name or value was not declared. Nothing changes then.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// # static BLUR: Choices = Choices::new("blur", &[Parameter::integers("tile", &[16, 64])]);
    /// BLUR.pin("tile=64")?;
    /// assert_eq!(BLUR.begin(&[]).integer("tile"), 64);
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    pub fn pin(&self, settings: &str) -> Result<(), Error> {
        let declaration = self.declaration();
        declaration.tuner.pin(declaration.parse(settings)?.into_iter().enumerate());
        Ok(())
    }

    /// Undoes [`pin`](Choices::pin), and searches again.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// # static BLUR: Choices = Choices::new("blur", &[Parameter::integers("tile", &[16, 64])]);
    /// BLUR.pin("tile=64")?;
    /// BLUR.unpin();
    /// assert!((0..9).any(|_| BLUR.begin(&[]).integer("tile") == 16));
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    pub fn unpin(&self) {
        let declaration = self.declaration();
        declaration.tuner.pin((0..declaration.parameters.len()).map(|axis| (axis, None)));
    }

    #[inline]
    fn declaration(&self) -> &Declaration {
        let (name, parameters) = self.unchecked;
        self.declaration.get_or_init(|| Declaration::new(name, parameters).unwrap_or_else(|error| panic!("{error}")))
    }
}

impl fmt::Debug for Choices {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.declaration.get().map_or(self.unchecked.0, |declaration| &declaration.tuner.name);
        f.debug_struct("Choices").field("name", &name).finish_non_exhaustive()
    }
}

impl Declaration {
    fn new(name: &str, declared: &[Parameter]) -> Result<Declaration, Error> {
        let mut parameters: Vec<Checked> = Vec::new();
        for parameter in declared {
            let parameter = Checked::new(parameter).map_err(|problem| Error::new(name, problem))?;
            if parameters.iter().any(|earlier| earlier.name == parameter.name) {
                return Err(Error::new(name, format_args!("`{}` is declared twice", parameter.name)));
            }
            parameters.push(parameter);
        }
        if parameters.is_empty() {
            return Err(Error::new(name, "it has no parameters"));
        }
        let axes: Vec<_> = parameters.iter().map(|parameter| parameter.axis).collect();
        let shape = Shape::new(&axes).ok_or_else(|| Error::new(name, "it has 2^64 combinations or more"))?;
        Ok(Declaration { parameters, tuner: Tuner::new(name, shape.clone(), trimtab_pool::now_ns), shape })
    }

    #[inline]
    pub fn axis(&self, name: &str) -> Result<usize, Error> {
        self.parameters.iter().position(|parameter| *parameter.name == *name).ok_or_else(|| self.unknown(name))
    }

    #[cold]
    fn unknown(&self, name: &str) -> Error {
        let known: Vec<_> = self.parameters.iter().map(|parameter| &*parameter.name).collect();
        self.error(format_args!("there is no parameter `{name}`, only `{}`", known.join("`, `")))
    }

    pub fn error(&self, problem: fmt::Arguments) -> Error {
        Error::new(&self.tuner.name, problem)
    }

    /// The position that `settings` gives each parameter.
    fn parse(&self, settings: &str) -> Result<Vec<Option<u64>>, Error> {
        let mut positions = vec![None; self.parameters.len()];
        for setting in settings.split(',').map(str::trim).filter(|setting| !setting.is_empty()) {
            let Some((name, value)) = setting.split_once('=').map(|(name, value)| (name.trim(), value.trim())) else {
                return Err(self.error(format_args!("`{setting}` is not of the form name=value")));
            };
            let axis = self.axis(name)?;
            let Some(position) = self.parameters[axis].position(value) else {
                return Err(self.error(format_args!("`{value}` is not a value of `{name}`")));
            };
            if positions[axis].replace(position).is_some() {
                return Err(self.error(format_args!("`{name}` is pinned twice")));
            }
        }
        Ok(positions)
    }
}
