//! Help with a misspelt name.

const MOST_LISTED: usize = 12;

/// The end of a sentence that rejects `name`: the nearest of `known`, or else a list of them.
pub fn hint<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let distance = |other: &str| strsim::damerau_levenshtein(&name.to_lowercase(), &other.to_lowercase());
    let nearest = known.iter().min_by_key(|other| distance(other));
    match nearest.filter(|other| distance(other) <= name.chars().count().div_ceil(3)) {
        Some(other) => format!("; did you mean `{other}`?"),
        None if known.is_empty() => String::new(),
        None if known.len() > MOST_LISTED => format!("; known are {} and more.", known[..MOST_LISTED].join(", ")),
        None => format!("; known are {}.", known.join(", ")),
    }
}
