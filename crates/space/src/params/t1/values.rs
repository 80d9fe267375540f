//! Works out a Python list of values.

use super::python::Tree;
use crate::params::Value;
use crate::params::expression::{Atom, Binary, Unary, Unknown};

const MOST_VALUES: usize = 100_000;

/// A comprehension's variable and its value.
type Variable<'a> = Option<(&'a str, &'a Value)>;

pub(super) fn list(tree: &Tree) -> Result<Vec<Value>, String> {
    let values = match tree {
        Tree::List(items) => items.iter().map(|item| scalar(item, None)).collect::<Result<_, _>>()?,
        Tree::Infix("+", pair) => [list(&pair[0])?, list(&pair[1])?].concat(),
        Tree::Call(name, arguments) if name == "list" && arguments.len() == 1 => list(&arguments[0])?,
        Tree::Call(name, arguments) if name == "range" => range(arguments)?,
        Tree::Call(name, _) => return Err(format!("the function `{name}` is not supported here")),
        Tree::Comprehension { name, item_source_filter } => {
            let [item, source, filter] = &**item_source_filter;
            let mut values = Vec::new();
            for value in &list(source)? {
                if is_true(&scalar(filter, Some((name, value)))?) {
                    values.push(scalar(item, Some((name, value)))?);
                }
            }
            values
        }
        _ => return Err("it is not a list, a range, a comprehension or a sum of those".into()),
    };
    if values.len() > MOST_VALUES { Err(format!("it has more than {MOST_VALUES} values")) } else { Ok(values) }
}

fn range(arguments: &[Tree]) -> Result<Vec<Value>, String> {
    let arguments = arguments.iter().map(|argument| scalar(argument, None)).collect::<Result<Vec<_>, _>>()?;
    let (start, end, step) = match arguments[..] {
        [Value::Int(end)] => (0, end, 1),
        [Value::Int(start), Value::Int(end)] => (start, end, 1),
        [Value::Int(start), Value::Int(end), Value::Int(step)] if step != 0 => (start, end, step),
        _ => return Err("`range` takes one to three integers, and its step cannot be 0".into()),
    };
    let all = std::iter::successors(Some(start), |value| value.checked_add(step));
    let within = all.take_while(|&value| if step > 0 { value < end } else { value > end });
    Ok(within.take(MOST_VALUES + 1).map(Value::Int).collect())
}

fn is_true(value: &Value) -> bool {
    value.number().map_or_else(|| !value.to_string().is_empty(), |number| number != 0.0)
}

fn scalar(tree: &Tree, variable: Variable) -> Result<Value, String> {
    let of = |tree| scalar(tree, variable);
    let result = match tree {
        Tree::Constant(value) => return Ok(value.clone()),
        Tree::Name(name) => {
            let value = variable.filter(|(known, _)| known == name).map(|(_, value)| value.clone());
            return value.ok_or(format!("`{name}` is not defined"));
        }
        Tree::Not(operand) => return Ok(Value::Bool(!is_true(&of(operand)?))),
        Tree::Infix(operator @ ("and" | "or"), pair) => {
            let left = of(&pair[0])?;
            return if is_true(&left) == (*operator == "or") { Ok(left) } else { of(&pair[1]) };
        }
        Tree::Negative(operand) => Unary::Negate.apply((&of(operand)?).into()),
        Tree::Infix(operator, pair) => infix(operator, (&of(&pair[0])?).into(), (&of(&pair[1])?).into())?,
        Tree::Call(name, arguments) => match (name.as_str(), &arguments[..]) {
            ("int", [operand]) => Unary::Int.apply((&of(operand)?).into()),
            ("float", [operand]) => Unary::Double.apply((&of(operand)?).into()),
            ("pow", [base, exponent]) => Binary::Power.apply((&of(base)?).into(), (&of(exponent)?).into()),
            _ => return Err(format!("the function `{name}` is not supported here")),
        },
        Tree::List(_) | Tree::Comprehension { .. } => return Err("a list within a list is not supported".into()),
    };
    result
        .map(Atom::to_value)
        .map_err(|_| "it divides by zero, overflows or does arithmetic on other than numbers".into())
}

fn infix(operator: &str, left: Atom, right: Atom) -> Result<Result<Atom<'static>, Unknown>, String> {
    let quotient = || Binary::Divide.apply(Unary::Double.apply(left)?, right);
    let binary = match operator {
        _ if matches!((left, right), (Atom::Text(_), _) | (_, Atom::Text(_))) && !matches!(operator, "==" | "!=") => {
            return Err(format!("`{operator}` on text is not supported"));
        }
        "/" => return Ok(quotient()),
        "//" => return Ok(quotient().and_then(|quotient| Unary::Floor.apply(quotient))),
        "+" => Binary::Add,
        "-" => Binary::Subtract,
        "*" => Binary::Multiply,
        "%" => Binary::Modulo,
        "**" => Binary::Power,
        "==" => Binary::Equal,
        "!=" => Binary::Unequal,
        "<" => Binary::Less,
        "<=" => Binary::AtMost,
        ">" => Binary::Greater,
        ">=" => Binary::AtLeast,
        _ => return Err(format!("`{operator}` is not supported here")),
    };
    Ok(binary.apply(left, right))
}
