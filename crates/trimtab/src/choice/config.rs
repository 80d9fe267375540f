//! One value for each parameter.

use super::{Error, Value, several::Declaration};
use std::fmt;
use trimtab_decide::lattice::Point;

/// One value for each parameter of [`Choices`](super::Choices). It displays in the form that
/// [`pin`](super::Choices::pin) takes.
///
/// ```
/// use trimtab::choice::{Choices, Parameter};
///
/// let knobs = [Parameter::variants("order", &["ijk", "ikj"]), Parameter::range("tile", 8..=512, 8)];
/// assert_eq!(Choices::try_new("gemm", &knobs)?.best(&[]).to_string(), "order=ijk,tile=8");
/// # Ok::<(), trimtab::choice::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Config<'a> {
    pub(super) declaration: &'a Declaration,
    pub(super) point: Point,
}

impl<'a> Config<'a> {
    /// The value of a parameter.
    ///
    /// # Errors
    /// If there is no such parameter.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter, Value};
    /// let blur = Choices::try_new("blur", &[Parameter::integers("tile", &[16, 64])])?;
    /// assert_eq!(blur.best(&[]).get("tile")?, Value::Integer(16));
    /// assert!(blur.best(&[]).get("tyle").is_err());
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    #[inline]
    pub fn get(&self, name: &str) -> Result<Value<'a>, Error> {
        Ok(self.value_on(self.declaration.axis(name)?))
    }

    /// Where a parameter's value is among those declared, from zero.
    ///
    /// # Errors
    /// If there is no such parameter.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// let blur = Choices::try_new("blur", &[Parameter::integers("tile", &[16, 64])])?;
    /// assert_eq!(blur.best(&[]).position("tile")?, 0);
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    #[inline]
    pub fn position(&self, name: &str) -> Result<u64, Error> {
        Ok(self.declaration.shape.position(self.point, self.declaration.axis(name)?))
    }

    /// The chosen one of [`Parameter::variants`](super::Parameter::variants).
    ///
    /// # Panics
    /// If there is no such parameter, or it is of another kind.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// let solve = Choices::try_new("solve", &[Parameter::variants("method", &["cg", "gmres"])])?;
    /// assert_eq!(solve.best(&[]).variant("method"), "cg");
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn variant(&self, name: &str) -> &'a str {
        let Ok(Value::Variant(variant)) = self.get(name) else { self.misread(name, "variants") };
        variant
    }

    /// The chosen one of [`Parameter::integers`](super::Parameter::integers), or of a range.
    ///
    /// # Panics
    /// If there is no such parameter, or it is of another kind.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// let blur = Choices::try_new("blur", &[Parameter::range("tile", 16..=256, 16)])?;
    /// assert_eq!(blur.best(&[]).integer("tile"), 16);
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn integer(&self, name: &str) -> i64 {
        let Ok(Value::Integer(number)) = self.get(name) else { self.misread(name, "integers") };
        number
    }

    /// The chosen one of [`Parameter::reals`](super::Parameter::reals).
    ///
    /// # Panics
    /// If there is no such parameter, or it is of another kind.
    ///
    /// ```
    /// # use trimtab::choice::{Choices, Parameter};
    /// let relax = Choices::try_new("relax", &[Parameter::reals("omega", &[1.5, 1.9])])?;
    /// assert_eq!(relax.best(&[]).real("omega"), 1.5);
    /// # Ok::<(), trimtab::choice::Error>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn real(&self, name: &str) -> f64 {
        let Ok(Value::Real(number)) = self.get(name) else { self.misread(name, "reals") };
        number
    }

    #[inline]
    fn value_on(&self, axis: usize) -> Value<'a> {
        self.declaration.parameters[axis].value(self.declaration.shape.position(self.point, axis))
    }

    #[cold]
    #[track_caller]
    fn misread(&self, name: &str, kind: &str) -> ! {
        let wrong_kind = || self.declaration.error(format_args!("`{name}` does not hold {kind}"));
        panic!("{}", self.get(name).err().unwrap_or_else(wrong_kind))
    }
}

impl fmt::Display for Config<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.declaration.parameters.iter().enumerate().try_for_each(|(axis, parameter)| {
            write!(f, "{}{}={}", if axis == 0 { "" } else { "," }, parameter.name, self.value_on(axis))
        })
    }
}

impl fmt::Debug for Config<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Config({self})")
    }
}
