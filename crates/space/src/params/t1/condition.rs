//! Writes a Python condition as a constraint that means the same.

use super::python::Tree;
use super::values;
use crate::params::{Parameter, Value};

pub(super) fn translate(tree: &Tree, parameters: &[Parameter]) -> Result<String, String> {
    Translator(parameters).truth(tree)
}

struct Translator<'a>(&'a [Parameter]);

impl Translator<'_> {
    fn is_truth(&self, tree: &Tree) -> bool {
        match tree {
            Tree::Constant(Value::Bool(_)) | Tree::Not(_) => true,
            Tree::Name(name) => self.0.iter().any(|it| {
                it.name == *name && it.domain.count() > Some(0) && matches!(it.domain.nth(0), Value::Bool(_))
            }),
            Tree::Infix("and" | "or", pair) => pair.iter().all(|operand| self.is_truth(operand)),
            Tree::Infix(operator, _) => !matches!(*operator, "+" | "-" | "*" | "/" | "//" | "%" | "**"),
            _ => false,
        }
    }

    /// Python takes any number but 0 for true.
    fn truth(&self, tree: &Tree) -> Result<String, String> {
        Ok(match tree {
            Tree::Infix(operator @ ("and" | "or"), pair) => {
                format!("({} {operator} {})", self.truth(&pair[0])?, self.truth(&pair[1])?)
            }
            _ if !self.is_truth(tree) => format!("({} != 0)", self.value(tree)?),
            Tree::Not(operand) => format!("(not {})", self.truth(operand)?),
            Tree::Infix(operator @ ("in" | "not in"), pair) => {
                let items: Vec<String> = match &pair[1] {
                    Tree::List(items) => items.iter().map(|item| self.value(item)).collect::<Result<_, _>>()?,
                    other => values::list(other)?.iter().map(literal).collect(),
                };
                format!("({} {operator} [{}])", self.value(&pair[0])?, items.join(", "))
            }
            Tree::Infix(operator, pair) => format!("({} {operator} {})", self.value(&pair[0])?, self.value(&pair[1])?),
            _ => self.plain(tree)?,
        })
    }

    /// Python takes true for 1.
    fn value(&self, tree: &Tree) -> Result<String, String> {
        if self.is_truth(tree) { Ok(format!("int({})", self.truth(tree)?)) } else { self.plain(tree) }
    }

    fn plain(&self, tree: &Tree) -> Result<String, String> {
        Ok(match tree {
            Tree::Constant(value) => literal(value),
            Tree::Name(name) => name.clone(),
            Tree::Negative(operand) => format!("(-{})", self.value(operand)?),
            Tree::Infix(operator, pair) => {
                let (left, right) = (self.value(&pair[0])?, self.value(&pair[1])?);
                match *operator {
                    "+" | "-" | "*" => format!("({left} {operator} {right})"),
                    "/" => format!("(double({left}) / {right})"),
                    "//" => format!("floor(double({left}) / {right})"),
                    "%" => format!("mod({left}, {right})"),
                    "**" => format!("pow({left}, {right})"),
                    _ => return Err(format!("`{operator}` is not supported as a number")),
                }
            }
            Tree::Call(name, arguments) => {
                let function = match name.trim_start_matches("math.") {
                    "float" => "double",
                    same @ ("abs" | "ceil" | "floor" | "int" | "max" | "min" | "pow") => same,
                    _ => return Err(format!("the function `{name}` is not supported")),
                };
                let arguments = arguments.iter().map(|argument| self.value(argument)).collect::<Result<Vec<_>, _>>()?;
                format!("{function}({})", arguments.join(", "))
            }
            _ => return Err("a list can only follow `in`".into()),
        })
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Real(real) => format!("{real:?}"),
        Value::Text(text) => serde_json::Value::from(text.as_str()).to_string(),
        _ => value.to_string(),
    }
}
