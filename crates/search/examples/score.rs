//! Scores a search on fully measured spaces, or measures its own time. See docs/search-scores.md.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use flate2::read::GzDecoder;
use rustix::time::{ClockId, clock_gettime};
use trimtab_search::{Ask, Method, Past, Setup};
use trimtab_space::params::{Config, Domain, Outcome, Parameter, Space, Value};

const MARKS: [usize; 4] = [25, 50, 100, 200];
const BUDGET: usize = MARKS[MARKS.len() - 1];
/// This many repeated or excluded configs end a run.
const MOST_FREE: usize = 1000;

/// Replays a search on tables of times, and prints its scores as CSV.
#[derive(Parser)]
struct Options {
    /// NAME.csv.gz: a column for each parameter, then the time, which is empty for a failure
    #[arg(required_unless_present = "own_time")]
    tables: Vec<PathBuf>,
    /// The number of runs on each table
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The seed of the first run
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    /// The search to score
    #[arg(long, default_value = "model")]
    method: Method,
    /// Give each search the other tables that have the same columns as its history
    #[arg(long)]
    history: Option<History>,
    /// Measure the search's CPU time for each evaluation, in a made-up space of 10^12 points
    #[arg(long)]
    own_time: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum History {
    /// All their rows
    Whole,
    /// The trials of one search of each
    Searched,
}

struct Table {
    name: String,
    /// The product of the columns' sorted values.
    space: Space,
    rows: Past,
    row_of: HashMap<Config, usize>,
    best: f64,
}

fn time_of(outcome: &Outcome) -> f64 {
    if let Outcome::Costs(costs) = outcome { costs[0] } else { f64::INFINITY }
}

fn parameter(name: String, domain: Domain) -> Parameter {
    Parameter { name, domain, default: None, when: None }
}

impl Table {
    fn read(path: &Path) -> Result<Table> {
        let mut reader = csv::Reader::from_reader(GzDecoder::new(File::open(path)?));
        let mut names: Vec<String> = reader.headers()?.iter().map(String::from).collect();
        ensure!(names.pop().is_some_and(|last| last == "time"), "the last column must be `time`");
        let mut columns = vec![HashSet::new(); names.len()];
        let mut rows = Past::new();
        for record in reader.records() {
            let record = record?;
            let values: Vec<Value> = record.iter().take(names.len()).map(Value::parse).collect();
            for (column, value) in columns.iter_mut().zip(&values) {
                column.insert(value.clone());
            }
            let outcome = match &record[names.len()] {
                "" => Outcome::Failed,
                time => Outcome::Costs(vec![time.parse().with_context(|| format!("`{time}` is not a time"))?]),
            };
            rows.push((names.iter().cloned().zip(values).collect(), outcome));
        }
        let parameters = names.into_iter().zip(columns).map(|(name, column)| {
            let number = |value: &Value| value.to_string().parse().unwrap_or(f64::INFINITY);
            let mut values: Vec<Value> = column.into_iter().collect();
            values.sort_by(|a, b| number(a).total_cmp(&number(b)).then(a.cmp(b)));
            parameter(name, Domain::Ordered(values))
        });
        Ok(Table {
            name: path.file_name().unwrap_or_default().to_string_lossy().trim_end_matches(".csv.gz").to_owned(),
            space: Space::new(parameters.collect(), Vec::new())?,
            row_of: rows.iter().map(|(config, _)| config.clone()).zip(0..).collect(),
            best: rows.iter().map(|(_, outcome)| time_of(outcome)).fold(f64::INFINITY, f64::min),
            rows,
        })
    }

    fn is_sibling_of(&self, other: &Table) -> bool {
        let names = |table: &Table| table.space.parameters().iter().map(|p| p.name.clone()).collect::<Vec<_>>();
        self.name != other.name && names(self) == names(other)
    }

    /// The evaluations of one run, and whether free configs ended it. It stops early at a time of `enough`.
    fn replay(&self, options: &Options, seed: u64, history: Vec<Past>, enough: f64) -> (Past, bool) {
        let mut search =
            options.method.start(Setup { space: self.space.clone(), seed, objectives: 1, start: None, history });
        let (mut trials, mut seen, mut free) = (Past::new(), HashSet::new(), 0);
        while trials.len() < BUDGET && free < MOST_FREE {
            let Ask::Try(config) = search.ask() else { break };
            let row = self.row_of.get(&config);
            let outcome = row.map_or(&Outcome::Excluded, |&row| &self.rows[row].1);
            search.tell(&config, outcome);
            if row.is_some_and(|&row| seen.insert(row)) {
                trials.push((config, outcome.clone()));
            } else {
                free += 1;
            }
            if time_of(outcome) <= enough {
                break;
            }
        }
        (trials, free == MOST_FREE)
    }
}

struct Score {
    fractions: [f64; 4],
    evaluations: f64,
    capped: usize,
}

fn score(table: &Table, tables: &[Table], options: &Options, searched: &mut HashMap<(String, u64), Past>) -> Score {
    let (mut fractions, mut evaluations, mut capped) = ([0.0; 4], Vec::new(), 0);
    for seed in (0..options.seeds).map(|run| options.first_seed.wrapping_add(run)) {
        let history = tables.iter().filter(|other| other.is_sibling_of(table)).filter_map(|other| {
            let search = || other.replay(options, !seed, Vec::new(), f64::NEG_INFINITY).0;
            Some(match options.history? {
                History::Whole => other.rows.clone(),
                History::Searched => searched.entry((other.name.clone(), seed)).or_insert_with(search).clone(),
            })
        });
        // No score can change once the optimum is found.
        let (trials, is_capped) = table.replay(options, seed, history.collect(), table.best);
        let times = || trials.iter().map(|(_, outcome)| time_of(outcome));
        for (fraction, mark) in fractions.iter_mut().zip(MARKS) {
            *fraction += table.best / times().take(mark).fold(f64::INFINITY, f64::min) / options.seeds as f64;
        }
        evaluations.push(times().position(|time| time <= 1.05 * table.best).unwrap_or(BUDGET) + 1);
        capped += usize::from(is_capped);
    }
    evaluations.sort_unstable();
    let middle = evaluations[evaluations.len() / 2] + evaluations[(evaluations.len() - 1) / 2];
    Score { fractions, evaluations: middle as f64 / 2.0, capped }
}

fn print_row(name: &str, options: &Options, score: &Score) {
    let fractions = score.fractions.map(|fraction| format!("{fraction:.4}")).join(",");
    let evaluations = (score.evaluations * 10.0).round() / 10.0;
    println!("{name},{},{},{fractions},{evaluations},{}", options.method, options.seeds, score.capped);
}

fn cpu_milliseconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 * 1e3 + time.tv_nsec as f64 * 1e-6
}

/// Prints the mean CPU time of an ask and a tell, over the 50 evaluations up to each mark.
fn own_time(options: &Options) -> Result<()> {
    println!("constraints,trials,ms_per_evaluation");
    for constraints in [vec![], vec!["p0 * p1 <= 64".to_owned(), "p2 + p3 >= p4".to_owned()]] {
        let domain = Domain::Integers { low: 1, high: 10, step: 1, log: false };
        let count = constraints.len();
        let space = Space::new((0..12).map(|i| parameter(format!("p{i}"), domain.clone())).collect(), constraints)?;
        let setup = Setup { space, seed: options.first_seed, objectives: 1, start: None, history: Vec::new() };
        let mut search = options.method.start(setup);
        let mut since = cpu_milliseconds();
        for trial in 1..=2000 {
            let Ask::Try(config) = search.ask() else { break };
            let x: Vec<f64> = config.values().filter_map(Value::number).collect();
            let cost = x.windows(2).map(|pair| (pair[0] - 6.0).powi(2) + 3.0 * (pair[0] * pair[1]).sin()).sum();
            search.tell(&config, &Outcome::Costs(vec![cost]));
            if trial == 200 || trial == 2000 {
                println!("{count},{trial},{:.2}", (cpu_milliseconds() - since) / 50.0);
            }
            if trial % 50 == 0 {
                since = cpu_milliseconds();
            }
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    let options = Options::parse();
    if options.own_time {
        return own_time(&options);
    }
    let read = |path: &PathBuf| Table::read(path).with_context(|| format!("cannot read {}", path.display()));
    let tables = options.tables.iter().map(read).collect::<Result<Vec<Table>>>()?;
    println!("space,tuner,seeds,at_25,at_50,at_100,at_200,evals_to_5pct,capped");
    let mut all = Score { fractions: [0.0; 4], evaluations: 1.0, capped: 0 };
    let mut searched = HashMap::new();
    for table in &tables {
        let score = score(table, &tables, &options, &mut searched);
        print_row(&table.name, &options, &score);
        let share = 1.0 / tables.len() as f64;
        all.fractions.iter_mut().zip(score.fractions).for_each(|(mean, fraction)| *mean += share * fraction);
        all.evaluations *= score.evaluations.powf(share);
        all.capped += score.capped;
    }
    print_row("all", &options, &all);
    Ok(())
}
