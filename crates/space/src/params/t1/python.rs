//! Parses the part of Python's expressions that T1 files use.

use crate::params::Value;

const MOST_DEPTH: usize = 100;
/// From the loosest binding to the tightest. The empty levels belong to the prefixes `not` and `-`.
const LEVELS: [&[&str]; 8] = [
    &["or"],
    &["and"],
    &[],
    &["==", "!=", "<", "<=", ">", ">=", "in", "not in"],
    &["+", "-"],
    &["*", "/", "//", "%"],
    &[],
    &["**"],
];
const NOT: usize = 2;
const COMPARISON: usize = 3;
const SIGN: usize = 6;

#[derive(Clone, Debug)]
pub(super) enum Tree {
    Constant(Value),
    Name(String),
    Not(Box<Tree>),
    Negative(Box<Tree>),
    Infix(&'static str, Box<[Tree; 2]>),
    Call(String, Vec<Tree>),
    List(Vec<Tree>),
    /// `[item for name in source if filter]`.
    Comprehension {
        name: String,
        item_source_filter: Box<[Tree; 3]>,
    },
}

pub(super) fn parse(source: &str) -> Result<Tree, String> {
    let mut parser = Parser { rest: source, depth: 0 };
    let tree = parser.expression(0)?;
    if parser.peek().is_empty() { Ok(tree) } else { Err(parser.unexpected()) }
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        let text = self.rest.trim_start();
        let Some(first) = text.chars().next() else { return "" };
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
        let word = |from: usize| text[from..].find(|c| !is_word(c)).map_or(text.len(), |end| from + end);
        let length = match first {
            '"' | '\'' => text[1..].find(first).map_or(1, |end| end + 2),
            '0'..='9' | '.' if text[..word(0)].ends_with(['e', 'E']) && text[word(0)..].starts_with(['+', '-']) => {
                word(word(0) + 1)
            }
            _ if is_word(first) => word(0),
            _ if ["**", "//", "==", "!=", "<=", ">=", "<<", ">>"].iter().any(|pair| text.starts_with(pair)) => 2,
            _ => first.len_utf8(),
        };
        &text[..length]
    }

    /// Takes these tokens, which are set apart by spaces, if they come next.
    fn take(&mut self, tokens: &str) -> bool {
        let before = self.rest;
        for token in tokens.split(' ') {
            if self.peek() != token {
                self.rest = before;
                return false;
            }
            self.rest = &self.rest.trim_start()[token.len()..];
        }
        true
    }

    fn next(&mut self) -> &'a str {
        let token = self.peek();
        self.rest = &self.rest.trim_start()[token.len()..];
        token
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&self) -> String {
        match self.peek() {
            "" => "it ends too soon".into(),
            token => format!("`{token}` is not supported here"),
        }
    }

    fn deepen(&mut self) -> Result<(), String> {
        self.depth += 1;
        if self.depth > MOST_DEPTH { Err(format!("it nests more than {MOST_DEPTH} deep")) } else { Ok(()) }
    }

    /// An expression whose operators are of this level or tighter.
    fn expression(&mut self, least: usize) -> Result<Tree, String> {
        let depth = self.depth;
        self.deepen()?;
        let mut tree = if least <= NOT && self.take("not") {
            Tree::Not(Box::new(self.expression(NOT)?))
        } else if self.take("-") {
            Tree::Negative(Box::new(self.expression(SIGN)?))
        } else {
            self.operand()?
        };
        // The right side of a comparison that was just read, since `a < b < c` means `a < b and b < c`.
        let mut middle = None;
        while let Some((level, operator)) = self.operator(least) {
            self.deepen()?;
            let right = self.expression(if operator == "**" { SIGN } else { level + 1 })?;
            let infix = |operator, left, right| Tree::Infix(operator, Box::new([left, right]));
            tree = match std::mem::replace(&mut middle, (level == COMPARISON).then(|| right.clone())) {
                Some(middle) if level == COMPARISON && compares(&middle) => {
                    return Err("a comparison in the middle of a chain of them is not supported".into());
                }
                Some(middle) if level == COMPARISON => infix("and", tree, infix(operator, middle, right)),
                _ => infix(operator, tree, right),
            };
        }
        self.depth = depth;
        Ok(tree)
    }

    fn operator(&mut self, least: usize) -> Option<(usize, &'static str)> {
        let mut all = (least..LEVELS.len()).flat_map(|level| LEVELS[level].iter().map(move |&it| (level, it)));
        all.find(|(_, operator)| self.take(operator))
    }

    fn operand(&mut self) -> Result<Tree, String> {
        let unexpected = self.unexpected();
        let token = self.next();
        Ok(Tree::Constant(match token {
            "True" | "true" => Value::Bool(true),
            "False" | "false" => Value::Bool(false),
            "(" | "[" => return self.bracketed(if token == "(" { ")" } else { "]" }),
            "None" | "lambda" => return Err(unexpected),
            _ if token.contains('\\') => return Err(format!("the backslash in {token} is not supported")),
            _ if token.len() > 1 && token.starts_with(['"', '\'']) => Value::Text(token[1..token.len() - 1].into()),
            _ if token.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
                let name = token.to_owned();
                return Ok(if self.take("(") {
                    Tree::Call(name, self.items(Vec::new(), ")")?)
                } else {
                    Tree::Name(name)
                });
            }
            _ if token.contains(['.', 'e', 'E']) => Value::Real(token.parse().map_err(|_| unexpected)?),
            _ => Value::Int(token.replace('_', "").parse().map_err(|_| unexpected)?),
        }))
    }

    fn bracketed(&mut self, close: &str) -> Result<Tree, String> {
        if self.take(close) {
            return Ok(Tree::List(Vec::new()));
        }
        let first = self.expression(0)?;
        if self.take("for") {
            let name = self.next().to_owned();
            self.expect("in")?;
            let source = self.expression(0)?;
            let filter = if self.take("if") { self.expression(0)? } else { Tree::Constant(Value::Bool(true)) };
            self.expect(close)?;
            return Ok(Tree::Comprehension { name, item_source_filter: Box::new([first, source, filter]) });
        }
        if self.take(",") {
            return self.items(vec![first], close).map(Tree::List);
        }
        self.expect(close)?;
        Ok(if close == ")" { first } else { Tree::List(vec![first]) })
    }

    fn items(&mut self, mut items: Vec<Tree>, close: &str) -> Result<Vec<Tree>, String> {
        while !self.take(close) {
            items.push(self.expression(0)?);
            if self.peek() != close {
                self.expect(",")?;
            }
        }
        Ok(items)
    }
}

/// Whether it holds a comparison. Chains copy their middles, so nesting those would double the tree at each level.
fn compares(tree: &Tree) -> bool {
    match tree {
        Tree::Constant(_) | Tree::Name(_) => false,
        Tree::Not(operand) | Tree::Negative(operand) => compares(operand),
        Tree::Infix(operator, pair) => LEVELS[COMPARISON].contains(operator) || pair.iter().any(compares),
        Tree::Call(_, items) | Tree::List(items) => items.iter().any(compares),
        Tree::Comprehension { .. } => true,
    }
}
