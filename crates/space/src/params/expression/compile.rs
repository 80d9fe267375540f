//! From CEL's tree to a checked one.

use cel::IdedExpr;
use cel::common::ast::{Expr, LiteralValue, operators};

use super::{Atom, Binary, Expression, Node, Unary};
use crate::params::spelling::hint;
use crate::params::{Parameter, Value};

/// A set of the kinds below: those that an expression may have. A list such as `auto, 1, 2` has two.
type Kinds = u8;
const TRUTH: Kinds = 1;
const NUMBER: Kinds = 2;
const TEXT: Kinds = 4;

const FUNCTIONS: [&str; 9] = ["abs", "ceil", "double", "floor", "int", "max", "min", "mod", "pow"];

type Typed = (Node, Kinds);

pub(super) fn compile(tree: &IdedExpr, parameters: &[Parameter], visible: usize) -> Result<Expression, String> {
    let mut compiler = Compiler { parameters, visible, reads: Vec::new() };
    let (root, kinds) = compiler.any(tree)?;
    if kinds & TRUTH == 0 {
        return Err(format!("it gives {}, not true or false; compare it with something", describe(kinds)));
    }
    compiler.reads.sort_unstable();
    compiler.reads.dedup();
    Ok(Expression { root, reads: compiler.reads })
}

struct Compiler<'a> {
    parameters: &'a [Parameter],
    visible: usize,
    reads: Vec<usize>,
}

impl Compiler<'_> {
    fn any(&mut self, tree: &IdedExpr) -> Result<Typed, String> {
        let constant = |value, kinds| Ok((Node::Constant(value), kinds));
        match &tree.expr {
            Expr::Literal(LiteralValue::Boolean(value)) => constant(Value::Bool(**value), TRUTH),
            Expr::Literal(LiteralValue::Int(value)) => constant(Value::Int(**value), NUMBER),
            Expr::Literal(LiteralValue::Double(value)) => constant(Value::Real(**value), NUMBER),
            Expr::Literal(LiteralValue::String(text)) => constant(Value::Text(text.inner().to_owned()), TEXT),
            Expr::Literal(_) => Err("null, bytes and unsigned numbers are not supported".into()),
            Expr::Ident(name) => self.name(name),
            Expr::Call(call) if call.target.is_none() => self.call(&call.func_name, &call.args),
            Expr::Call(call) => Err(format!("the method `{}` is not supported", call.func_name)),
            Expr::Select(select) => Err(format!("fields such as `.{}` are not supported", select.field)),
            Expr::List(_) => Err("a list can only follow `in`".into()),
            _ => Err("maps, messages and macros are not supported".into()),
        }
    }

    fn name(&mut self, name: &str) -> Result<Typed, String> {
        let names: Vec<&str> = self.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        let Some(index) = names.iter().position(|known| *known == name) else {
            let is_it = |value: &Value| matches!(value, Value::Text(text) if text == name);
            let help = if self.parameters.iter().any(|parameter| parameter.domain.listed().iter().any(is_it)) {
                format!("; to mean the value, put it in quotes: \"{name}\"")
            } else if let Some(long) =
                names.iter().find(|known| known.contains('-') && known.split('-').any(|part| part == name))
            {
                format!("; `{long}` reads as a subtraction, so name it with `_`")
            } else {
                hint(name, names.iter().copied())
            };
            return Err(format!("no parameter is called `{name}`{help}"));
        };
        if index >= self.visible {
            return Err(format!("it can name only earlier parameters, and `{name}` is not one"));
        }
        self.reads.push(index);
        let kinds = self.parameters[index].domain.listed().iter().map(|value| match value {
            Value::Bool(_) => TRUTH,
            Value::Int(_) | Value::Real(_) => NUMBER,
            Value::Text(_) if Atom::from(value).real().is_ok() => NUMBER | TEXT,
            Value::Text(_) => TEXT,
        });
        Ok((Node::Parameter(index), kinds.reduce(|a, b| a | b).unwrap_or(NUMBER)))
    }

    /// An operand of `function`, which must be able to have one of the `wanted` kinds.
    fn operand(&mut self, function: &str, tree: &IdedExpr, wanted: Kinds) -> Result<Node, String> {
        let typed = self.any(tree)?;
        if typed.1 & wanted != 0 {
            return Ok(typed.0);
        }
        let hint = match (typed.1, function.contains(['<', '>'])) {
            (TRUTH, true) => "; write a < b < c as a < b && b < c",
            (TRUTH, false) => "; int(x) turns that into 1 or 0",
            _ => "",
        };
        let symbol = function.trim_matches('_').replace('_', " ");
        Err(format!("`{symbol}` needs {}, but is given {}{hint}", describe(wanted), self.show(&typed)))
    }

    fn call(&mut self, function: &str, arguments: &[IdedExpr]) -> Result<Typed, String> {
        let unary = match function {
            operators::LOGICAL_NOT => Some((Unary::Not, TRUTH, TRUTH)),
            operators::NEGATE => Some((Unary::Negate, NUMBER, NUMBER)),
            "abs" => Some((Unary::Abs, NUMBER, NUMBER)),
            "floor" => Some((Unary::Floor, NUMBER, NUMBER)),
            "ceil" => Some((Unary::Ceil, NUMBER, NUMBER)),
            "int" => Some((Unary::Int, NUMBER | TRUTH, NUMBER)),
            "double" => Some((Unary::Double, NUMBER, NUMBER)),
            _ => None,
        };
        if let Some((operator, takes, gives)) = unary {
            let [operand] = arguments else { return Err(format!("`{function}` takes one argument")) };
            return Ok((Node::Unary(operator, Box::new(self.operand(function, operand, takes)?)), gives));
        }
        match (function, arguments) {
            (operators::LOGICAL_AND | operators::LOGICAL_OR, _) => {
                let terms = arguments.iter().map(|term| self.operand(function, term, TRUTH));
                let join = if function == operators::LOGICAL_AND { Node::All } else { Node::Any };
                Ok((join(terms.collect::<Result<_, _>>()?), TRUTH))
            }
            (operators::EQUALS | operators::NOT_EQUALS, [left, right]) => {
                let (left, right) = (self.any(left)?, self.any(right)?);
                self.check_comparable(&left, &right)?;
                let operator = if function == operators::EQUALS { Binary::Equal } else { Binary::Unequal };
                Ok((Node::Binary(operator, Box::new([left.0, right.0])), TRUTH))
            }
            (operators::IN, [wanted, list]) => Ok((self.membership(wanted, list)?, TRUTH)),
            (operators::CONDITIONAL, [test, yes, no]) => {
                let (test, yes, no) = (self.operand(function, test, TRUTH)?, self.any(yes)?, self.any(no)?);
                if yes.1 & no.1 == 0 {
                    return Err(format!("`? :` gives either {} or {}", self.show(&yes), self.show(&no)));
                }
                Ok((Node::Choice(Box::new([test, yes.0, no.0])), yes.1 | no.1))
            }
            _ => self.on_numbers(function, arguments),
        }
    }

    fn on_numbers(&mut self, function: &str, arguments: &[IdedExpr]) -> Result<Typed, String> {
        let (operator, gives) = match function {
            operators::ADD => (Binary::Add, NUMBER),
            operators::SUBSTRACT => (Binary::Subtract, NUMBER),
            operators::MULTIPLY => (Binary::Multiply, NUMBER),
            operators::DIVIDE => (Binary::Divide, NUMBER),
            operators::MODULO => (Binary::Remainder, NUMBER),
            "mod" => (Binary::Modulo, NUMBER),
            "pow" => (Binary::Power, NUMBER),
            "min" => (Binary::Min, NUMBER),
            "max" => (Binary::Max, NUMBER),
            operators::LESS => (Binary::Less, TRUTH),
            operators::LESS_EQUALS => (Binary::AtMost, TRUTH),
            operators::GREATER => (Binary::Greater, TRUTH),
            operators::GREATER_EQUALS => (Binary::AtLeast, TRUTH),
            operators::INDEX => return Err("indexing is not supported".into()),
            _ => return Err(format!("no function is called `{function}`{}", hint(function, FUNCTIONS))),
        };
        let (most, words) = if matches!(operator, Binary::Min | Binary::Max) { (64, "2 to 64") } else { (2, "two") };
        if !(2..=most).contains(&arguments.len()) {
            return Err(format!("`{function}` takes {words} arguments"));
        }
        let mut node = self.operand(function, &arguments[0], NUMBER)?;
        for argument in &arguments[1..] {
            node = Node::Binary(operator, Box::new([node, self.operand(function, argument, NUMBER)?]));
        }
        Ok((node, gives))
    }

    fn membership(&mut self, wanted: &IdedExpr, list: &IdedExpr) -> Result<Node, String> {
        match &list.expr {
            Expr::Call(call) if call.func_name == operators::LOGICAL_NOT => {
                Ok(Node::Unary(Unary::Not, Box::new(self.membership(wanted, &call.args[0])?)))
            }
            Expr::List(list) => {
                let wanted = self.any(wanted)?;
                let mut items = Vec::new();
                for item in &list.elements {
                    let item = self.any(item)?;
                    self.check_comparable(&wanted, &item)?;
                    items.push(item.0);
                }
                Ok(Node::In(Box::new(wanted.0), items))
            }
            _ => Err("`in` needs a list such as [1, 2]".into()),
        }
    }

    fn check_comparable(&self, left: &Typed, right: &Typed) -> Result<(), String> {
        if left.1 & right.1 == 0 {
            return Err(format!("it compares {} with {}", self.show(left), self.show(right)));
        }
        // A misspelt value would silently never match.
        if let (Node::Parameter(index), Node::Constant(value @ Value::Text(text)))
        | (Node::Constant(value @ Value::Text(text)), Node::Parameter(index)) = (&left.0, &right.0)
        {
            let Parameter { name, domain, .. } = &self.parameters[*index];
            if !domain.listed().iter().any(|listed| Atom::from(listed).equals(value.into())) {
                let texts: Vec<String> = domain.listed().iter().map(Value::to_string).collect();
                let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
                return Err(format!("`{name}` has no value \"{text}\"{}", hint(text, texts.iter().copied())));
            }
        }
        Ok(())
    }

    fn show(&self, (node, kinds): &Typed) -> String {
        match node {
            Node::Parameter(index) => format!("`{}` ({})", self.parameters[*index].name, describe(*kinds)),
            Node::Constant(value) => format!("`{value}` ({})", describe(*kinds)),
            _ => describe(*kinds).into(),
        }
    }
}

fn describe(kinds: Kinds) -> &'static str {
    match kinds {
        TRUTH => "true or false",
        _ if kinds & NUMBER != 0 => "a number",
        _ => "text",
    }
}
