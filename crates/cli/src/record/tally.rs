//! How much some recordings hold.

use std::collections::BTreeSet;
use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader};

use trimtab_space::home::Recording;
use trimtab_space::recording::COLUMNS;

use crate::words::count;

#[derive(Default)]
pub struct Tally {
    sites: BTreeSet<String>,
    pub launches: u64,
}

impl Tally {
    pub fn add(&mut self, recording: &Recording) {
        let column = |name| COLUMNS.iter().position(|&other| other == name).unwrap_or_default();
        let (site, launches) = (column("site"), column("launches"));
        let tables = recording.tables().into_iter().flat_map(File::open);
        for row in tables.flat_map(|table| BufReader::new(table).lines().map_while(Result::ok)) {
            let field = |index| row.split('\t').nth(index);
            // The two lines that head a table have no count.
            if let Some((site, Ok(launches))) = field(site).zip(field(launches).map(str::parse)) {
                self.sites.insert(site.into());
                self.launches = self.launches.saturating_add(launches);
            }
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} at {}", count(self.launches, "launch"), count(self.sites.len(), "site"))
    }
}
