//! The format strings of `omp_display_affinity` and `omp_capture_affinity`.

use trimtab_sense::machine::CpuSet;

use crate::complaint::quoted;

/// Wider fields and longer results are refused, so that a short format cannot ask for much memory.
const MOST_BYTES: usize = 1 << 20;

const LONG_NAMES: [(&str, u8); 10] = [
    ("team_num", b't'),
    ("num_teams", b'T'),
    ("nesting_level", b'L'),
    ("thread_num", b'n'),
    ("num_threads", b'N'),
    ("ancestor_tnum", b'a'),
    ("host", b'H'),
    ("process_id", b'P'),
    ("native_thread_id", b'i'),
    ("thread_affinity", b'A'),
];

/// What a format can say about the calling member.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct AffinityFields {
    /// `%t`: `omp_get_team_num()`.
    pub team_num: i32,
    /// `%T`: `omp_get_num_teams()`.
    pub num_teams: i32,
    /// `%L`: `omp_get_level()`.
    pub level: i32,
    /// `%n`: `omp_get_thread_num()`.
    pub thread_num: i32,
    /// `%N`: `omp_get_num_threads()`.
    pub num_threads: i32,
    /// `%a`: `omp_get_ancestor_thread_num(level - 1)`, which is -1 outside any region.
    pub ancestor_thread_num: i32,
    /// `%P`: the process id.
    pub pid: u32,
    /// `%i`: `pthread_self()`, shown in hexadecimal.
    pub native_thread: u64,
    /// `%H`: the host name.
    pub host: String,
    /// `%A`: the CPUs that the member may run on.
    pub cpus: CpuSet,
}

/// Expands each `%[[0].][width]field` in `format`. An error is one line that says what is wrong with the format.
pub fn format_affinity(format: &[u8], fields: &AffinityFields) -> Result<Vec<u8>, String> {
    let mut out = Vec::new();
    let mut rest = format;
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        if byte != b'%' || eat(&mut rest, b"%") {
            out.push(byte);
            continue;
        }
        let (padding, width) = layout(&mut rest)?;
        let value = value(field(&mut rest)?, fields)?;
        if out.len().saturating_add(width) > MOST_BYTES {
            return Err("the affinity format asks for more than 1 MiB of text".into());
        }
        out.extend(value.padded(padding, width).bytes());
    }
    Ok(out)
}

#[derive(Clone, Copy, PartialEq)]
enum Padding {
    SpacesAfter,
    SpacesBefore,
    Zeros,
}

enum Value {
    Decimal(i64),
    Hexadecimal(u64),
    Text(String),
}

impl Value {
    fn padded(self, padding: Padding, width: usize) -> String {
        // Zeros go between a number's prefix and its digits.
        let (prefix, body, is_number) = match self {
            Value::Decimal(number) => (if number < 0 { "-" } else { "" }, number.unsigned_abs().to_string(), true),
            Value::Hexadecimal(number) => ("0x", format!("{number:x}"), true),
            Value::Text(text) => ("", text, false),
        };
        let gap = width.saturating_sub(prefix.len() + body.len());
        match padding {
            Padding::SpacesAfter => [prefix, &body, &" ".repeat(gap)].concat(),
            Padding::Zeros if is_number => [prefix, &"0".repeat(gap), &body].concat(),
            Padding::Zeros | Padding::SpacesBefore => [&" ".repeat(gap), prefix, &body].concat(),
        }
    }
}

fn eat(rest: &mut &[u8], wanted: &[u8]) -> bool {
    rest.strip_prefix(wanted).map(|after| *rest = after).is_some()
}

fn layout(rest: &mut &[u8]) -> Result<(Padding, usize), String> {
    let padding = if eat(rest, b"0.") {
        Padding::Zeros
    } else if eat(rest, b".") {
        Padding::SpacesBefore
    } else {
        Padding::SpacesAfter
    };
    let (digits, after) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *rest = after;
    if digits.starts_with(b"0") || (digits.is_empty() && padding != Padding::SpacesAfter) {
        return Err("a width in the affinity format must be written as in %4n, %.4n or %0.4n".into());
    }
    let append = |width: usize, digit: &u8| width.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
    Ok((padding, digits.iter().fold(0, append)))
}

/// The short name of the field that comes next.
fn field(rest: &mut &[u8]) -> Result<u8, String> {
    if !eat(rest, b"{") {
        return rest.split_off_first().copied().ok_or_else(|| "the affinity format ends inside a field".into());
    }
    let end = rest.iter().position(|&byte| byte == b'}').ok_or("the affinity format has a { with no }")?;
    let name = &rest[..end];
    *rest = &rest[end + 1..];
    LONG_NAMES.iter().find(|(long, _)| long.as_bytes() == name).map(|&(_, short)| short).ok_or_else(|| unknown(name))
}

fn value(field: u8, fields: &AffinityFields) -> Result<Value, String> {
    Ok(match field {
        b't' => Value::Decimal(fields.team_num.into()),
        b'T' => Value::Decimal(fields.num_teams.into()),
        b'L' => Value::Decimal(fields.level.into()),
        b'n' => Value::Decimal(fields.thread_num.into()),
        b'N' => Value::Decimal(fields.num_threads.into()),
        b'a' => Value::Decimal(fields.ancestor_thread_num.into()),
        b'P' => Value::Decimal(fields.pid.into()),
        b'i' => Value::Hexadecimal(fields.native_thread),
        b'H' => Value::Text(fields.host.clone()),
        b'A' => Value::Text(fields.cpus.to_string()),
        _ => return Err(unknown(&[field])),
    })
}

fn unknown(name: &[u8]) -> String {
    format!("the affinity format has an unknown field {}", quoted(&String::from_utf8_lossy(name)))
}
