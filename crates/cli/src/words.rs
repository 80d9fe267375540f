//! Numbers and foreign text, as a person should read them.

const WIDTH: usize = 100;

/// A time to three figures, in a unit that suits it.
pub fn time(seconds: f64) -> String {
    let units = [
        (7200.0, 3600.0, "h"),
        (600.0, 60.0, "min"),
        (0.9995, 1.0, "s"),
        (0.9995e-3, 1e-3, "ms"),
        (0.9995e-6, 1e-6, "µs"),
    ];
    let (_, size, unit) = units.into_iter().find(|&(from, ..)| seconds >= from).unwrap_or((0.0, 1e-9, "ns"));
    format!("{} {unit}", figures(seconds / size))
}

/// A number to three figures, or more if it has more whole digits.
pub fn figures(value: f64) -> String {
    let decimals = usize::from(value < 99.95) + usize::from(value < 9.995);
    format!("{value:.decimals$}")
}

/// A share that never rounds to all or nothing unless it is.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        value if value > 0.0 && value < 1.0 => "<1%".into(),
        value if value > 99.0 && value < 100.0 => ">99%".into(),
        value => format!("{value:.0}%"),
    }
}

/// A whole number with commas: `12,000`.
pub fn digits(number: impl TryInto<u64>) -> String {
    let mut digits = number.try_into().unwrap_or(u64::MAX).to_string();
    (1..digits.len()).rev().skip(2).step_by(3).for_each(|at| digits.insert(at, ','));
    digits
}

/// A count and its noun: `1 launch`, `12,000 launches`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let digits = digits(number);
    let ending = match &*digits {
        "1" => "",
        _ if noun.ends_with("ch") || noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{digits} {noun}{ending}")
}

/// Rising numbers as ranges: `0-3, 8`.
pub fn ranges(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    numbers.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(range).collect::<Vec<_>>().join(", ")
}

/// Cuts text to at most `length` characters, from the middle.
pub fn shortened(text: &str, length: usize) -> String {
    let chars: Vec<_> = text.chars().collect();
    if chars.len() <= length {
        return text.into();
    }
    let half = length.saturating_sub(3) / 2;
    chars[..half].iter().chain(&['.'; 3]).chain(&chars[chars.len() - half..]).collect()
}

/// Spells out the characters that would steer a terminal.
pub fn harmless(text: &str) -> String {
    let steers = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// Text for a terminal. All that goes in is made harmless and wrapped.
#[derive(Default)]
pub struct Page(String);

impl Page {
    /// Adds a paragraph.
    pub fn line(&mut self, text: impl AsRef<str>) {
        self.item("", text);
    }

    /// Adds a paragraph that hangs from `lead`.
    pub fn item(&mut self, lead: &str, text: impl AsRef<str>) {
        let indent = " ".repeat(lead.chars().count());
        let options = textwrap::Options::new(WIDTH).initial_indent(lead).subsequent_indent(&indent);
        self.0 +=
            &textwrap::fill(&harmless(text.as_ref()), options.word_splitter(textwrap::WordSplitter::NoHyphenation));
        self.0.push('\n');
    }

    /// Adds rows whose labels line up.
    pub fn table(&mut self, rows: &[(String, String)]) {
        let labels: Vec<_> = rows.iter().map(|(label, _)| harmless(&shortened(label, 40))).collect();
        let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or(0);
        labels.iter().zip(rows).for_each(|(label, (_, text))| self.item(&format!("  {label:width$}  "), text));
    }

    /// Adds an empty line.
    pub fn gap(&mut self) {
        self.0.push('\n');
    }

    /// The whole text.
    pub fn finish(self) -> String {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_well_at_their_edges() {
        assert_eq!(
            [0.0, 1.5e-7, 0.99999, 12.345, 900.0].map(time),
            ["0.00 ns", "150 ns", "1.00 s", "12.3 s", "15.0 min"]
        );
        assert_eq!([0.0, 0.001, 0.5, 0.999, 1.0].map(percent), ["0%", "<1%", "50%", ">99%", "100%"]);
        assert_eq!(
            [1, 999, 1000, 1_234_567].map(|n| count(n, "launch")),
            ["1 launch", "999 launches", "1,000 launches", "1,234,567 launches"]
        );
        assert_eq!(ranges(&[0, 1, 2, 5, u32::MAX]), "0-2, 5, 4294967295");
    }
}
