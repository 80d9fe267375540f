//! From text to CEL's tree.

use cel::IdedExpr;
use cel::parser::Parser;

const MOST_BYTES: usize = 8192;
const MOST_DEPTH: u16 = 128;
/// The parser takes more stack at that depth than a thread can be assumed to have.
const PARSER_STACK: usize = 64 << 20;

pub(super) fn parse(source: &str) -> Result<IdedExpr, String> {
    if source.trim().is_empty() {
        return Err("it is empty".into());
    }
    if source.len() > MOST_BYTES {
        return Err(format!("it is longer than {MOST_BYTES} bytes"));
    }
    let cel = without_words(source)?;
    let parse = move || {
        Parser::new().max_recursion_depth(MOST_DEPTH).parse(&cel).map_err(|errors| {
            let message = errors.errors.first().map_or("", |error| &error.msg);
            // The list of tokens that could have come is long and says little.
            let message = message.split(" expecting {").next().unwrap_or(message);
            format!("syntax error: {}", message.trim_start_matches("Syntax error: ").replace("'<EOF>'", "at the end"))
        })
    };
    let thread = std::thread::Builder::new().stack_size(PARSER_STACK).spawn(parse);
    thread.map_err(|error| format!("cannot start the parser: {error}"))?.join().map_err(|_| "syntax error")?
}

/// Rewrites `and`, `or` and `not`. As in Python, `not` covers a whole comparison, where `!` covers one operand.
fn without_words(source: &str) -> Result<String, String> {
    let mut cel = String::new();
    // How many `not`s are open within the present bracket, and within each one around it.
    let (mut open, mut outer) = (0, Vec::new());
    let mut rest = source;
    while !rest.is_empty() {
        let token = first_token(rest);
        rest = &rest[token.len()..];
        if matches!(token, "and" | "or" | "&&" | "||" | "?" | ":" | "," | ")" | "]") {
            cel += &")".repeat(std::mem::take(&mut open));
        }
        match token {
            "(" | "[" => outer.push(std::mem::take(&mut open)),
            ")" | "]" => open = outer.pop().ok_or(format!("syntax error: `{token}` closes nothing"))?,
            _ => {}
        }
        cel += match token {
            "and" => "&&",
            "or" => "||",
            "True" => "true",
            "False" => "false",
            // The compiler reads `x in ![..]` as the opposite of `x in [..]`.
            "not" if first_token(rest.trim_start()) == "in" => {
                rest = &rest.trim_start()[2..];
                "in !"
            }
            "not" => {
                open += 1;
                "!("
            }
            // In CEL this starts a comment, and the rest would silently be dropped.
            "//" => return Err("there is no `//`; `/` on integers already drops the remainder".into()),
            "**" | "^" => return Err(format!("there is no `{token}`; write pow(a, b) for a power")),
            "=" | "&" | "|" => return Err(format!("there is no `{token}`; did you mean `{token}{token}`?")),
            "{" => return Err("write a parameter's name without braces".into()),
            _ if !token.is_ascii() && !token.starts_with(['"', '\'']) => {
                return Err(format!("syntax error: `{token}` is not ASCII"));
            }
            _ => token,
        };
    }
    if !outer.is_empty() {
        return Err("syntax error: a bracket is not closed".into());
    }
    Ok(cel + &")".repeat(open))
}

/// A word, a quoted text, an operator or one character.
fn first_token(text: &str) -> &str {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let length = match text.chars().next() {
        None => 0,
        Some(quote @ ('"' | '\'')) => {
            let mut is_escaped = false;
            let closes = |c: char| {
                let closes = c == quote && !is_escaped;
                is_escaped = c == '\\' && !is_escaped;
                closes
            };
            text[1..].find(closes).map_or(text.len(), |end| end + 2)
        }
        Some(first) if is_word(first) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
        _ if ["&&", "||", "//", "**", "==", "!=", "<=", ">="].iter().any(|pair| text.starts_with(pair)) => 2,
        Some(first) => first.len_utf8(),
    };
    &text[..length]
}
