//! What every classifier must do, on generated tables.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use trimtab_learn::learners::{Classifier, Ensemble, Learner, Table, reduce, stratified_folds};

/// Rows of numbers between -1 and 1, which `label` may rewrite.
fn generated(rows: usize, columns: usize, seed: u64, label: impl Fn(&mut [f32]) -> u32) -> Table {
    let mut rng = SmallRng::seed_from_u64(seed);
    let mut rows: Vec<Vec<f32>> =
        (0..rows).map(|_| (0..columns).map(|_| rng.random_range(-1.0..1.0)).collect()).collect();
    let labels: Vec<u32> = rows.iter_mut().map(|row| label(row)).collect();
    let names = (0..columns).map(|column| format!("x{column}")).collect();
    Table { names, weights: vec![1.0; rows.len()], rows, classes: labels.iter().max().unwrap() + 1, labels }
}

fn fit_all(table: &Table, seed: u64) -> Vec<(&'static str, Box<dyn Classifier>)> {
    let mut all: Vec<_> = Learner::ALL.map(|learner| (learner.name(), learner.fit(table, seed).unwrap())).into();
    all.push(("ensemble", Box::new(Ensemble::fit(table, seed).unwrap())));
    all
}

fn quadrant(row: &mut [f32]) -> u32 {
    u32::from(row[1] > 0.0) + 2 * u32::from(row[4] > 0.0)
}

fn assert_learned(label: fn(&mut [f32]) -> u32, least: f32, except: &[&str]) {
    let test = generated(500, 6, 2, label);
    for (name, model) in fit_all(&generated(400, 6, 1, label), 0) {
        let accuracy = test.accuracy(&model.predict(&test));
        assert_eq!(accuracy >= least, !except.contains(&name), "{name} scores {accuracy}");
    }
}

#[test]
fn the_columns_that_decide_are_the_important_ones() {
    let test = generated(500, 8, 2, quadrant);
    for (name, model) in fit_all(&generated(400, 8, 1, quadrant), 0) {
        assert!(test.accuracy(&model.predict(&test)) > 0.9, "{name}");
        let importance = model.importance();
        assert!((importance.iter().sum::<f32>() - 1.0).abs() < 1e-4, "{name}: {importance:?}");
        let others = [0, 2, 3, 5, 6, 7].map(|column| importance[column]).into_iter().fold(0.0, f32::max);
        assert!(importance[1].min(importance[4]) > 2.0 * others, "{name}: {importance:?}");
    }
}

#[test]
fn all_but_the_linear_model_learn_an_interaction() {
    assert_learned(|row| u32::from((row[0] > 0.2) != (row[3] > -0.2)), 0.85, &["logistic"]);
}

#[test]
fn a_threshold_is_found_among_twelve_orders_of_magnitude() {
    let label = |row: &mut [f32]| {
        row[2] = 1e6f32.powf(row[2]);
        u32::from(row[2] > 0.01)
    };
    assert_learned(label, 0.93, &[]);
}

#[test]
fn being_unknown_can_decide_the_class() {
    let label = |row: &mut [f32]| {
        if row[0] > 0.4 {
            row[1] = f32::NAN;
        }
        row[0] = 0.0;
        if row[1].is_nan() { 2 } else { u32::from(row[1] > 0.0) }
    };
    assert_learned(label, 0.93, &[]);
}

#[test]
fn the_heavier_of_two_contradicting_rows_wins() {
    let truth = generated(150, 2, 1, |row| u32::from(row[0] > 0.0));
    let mut table = truth.subset(&(0..450).map(|row| row % 150).collect::<Vec<_>>());
    for row in 150..450 {
        (table.labels[row], table.weights[row]) = (1 - table.labels[row], 0.05);
    }
    for (name, model) in fit_all(&table, 0) {
        assert!(truth.accuracy(&model.predict(&truth)) > 0.9, "{name}");
    }
}

#[test]
fn a_class_without_weight_is_never_predicted() {
    let mut table = generated(100, 5, 1, |row| 3 * quadrant(row));
    table.weights = table.labels.iter().map(|&label| if label == 3 { 0.0 } else { 1e30 }).collect();
    for (name, model) in fit_all(&table, 0) {
        let predicted = model.predict(&table);
        assert!(predicted.iter().all(|label| [0, 6, 9].contains(label)), "{name}");
        assert!(table.accuracy(&predicted) > 0.9, "{name}");
    }
}

#[test]
fn a_fit_depends_on_the_seed_and_not_on_the_threads() {
    let table = generated(60, 5, 1, quadrant);
    let fit = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit_all(&table, seed).iter().map(|(_, model)| model.importance()).collect::<Vec<_>>())
    };
    let first = fit(1, 7);
    assert_eq!(first, fit(3, 7));
    assert_ne!(first, fit(3, 8));
}

#[test]
fn a_table_that_teaches_nothing_gives_its_heaviest_class() {
    let constant = generated(40, 2, 1, |row| {
        let label = u32::from(row[0] > -0.5);
        row.copy_from_slice(&[3.0, f32::NAN]);
        label
    });
    let one_row = generated(1, 2, 1, |_| 1);
    for table in [constant.select(&[]), constant, one_row, generated(9, 2, 1, |_| 1)] {
        for (name, model) in fit_all(&table, 0) {
            assert_eq!(model.predict(&table), vec![1; table.rows.len()], "{name}");
            assert_eq!(model.importance(), vec![0.0; table.names.len()], "{name}");
        }
    }
}

#[test]
fn extreme_values_and_weights_leave_every_model_finite() {
    let values = [f32::MAX, f32::MIN, f32::MIN_POSITIVE, 0.0, -0.0, 1.0, 1.0f32.next_up(), f32::INFINITY, f32::NAN];
    let mut rng = SmallRng::seed_from_u64(3);
    for (rows, columns) in [(2, 1), (3, 4), (7, 1), (40, 3)] {
        let mut table = generated(rows, columns, 1, |row| (row[0] * 9.0).abs() as u32);
        table.rows.iter_mut().flatten().for_each(|value| *value = values[rng.random_range(0..values.len())]);
        table.weights.iter_mut().for_each(|weight| *weight = 10f32.powi(rng.random_range(-6..6)));
        for (name, model) in fit_all(&table, 0) {
            assert!(model.predict(&table).iter().all(|label| table.labels.contains(label)), "{name}");
            assert!(model.importance().iter().all(|share| (0.0..=1.0).contains(share)), "{name}");
            assert!(model.predict(&table.subset(&[])).is_empty(), "{name}");
        }
    }
}

#[test]
fn a_bad_table_is_refused_with_its_fault() {
    let refusal = |spoil: fn(&mut Table)| {
        let mut table = generated(10, 5, 1, quadrant);
        spoil(&mut table);
        assert!(Ensemble::fit(&table, 0).is_err() && reduce(&table, 2, 0).is_err());
        Learner::Forest.fit(&table, 0).err().unwrap().to_string()
    };
    assert_eq!(refusal(|table| table.rows[3].push(0.0)), "row 3 has 6 values for 5 columns");
    assert_eq!(refusal(|table| table.weights[2] = -1.0), "row 2 has weight -1");
    assert_eq!(refusal(|table| table.weights.fill(0.0)), "the table has no row to learn from");
    assert_eq!(refusal(|table| table.labels.clear()), "the table has 10 rows but 0 labels");
    assert!(refusal(|table| table.labels[0] = 9).starts_with("row 0 has label 9"));
}

#[test]
fn reduction_keeps_the_columns_that_decide() {
    let table = generated(600, 12, 1, quadrant);
    let mut reduction = reduce(&table, 4, 0).unwrap();
    reduction.columns.sort();
    assert_eq!(reduction.columns, [1, 4]);
    assert!(matches!(reduction.accuracy_curve[..], [0.4..0.6, 0.95..=1.0]), "{reduction:?}");
    assert_eq!(reduce(&table, 1, 0).unwrap().columns.len(), 1);
}

#[test]
fn folds_hold_each_row_out_once_with_its_share_of_each_class() {
    let labels: Vec<u32> = (0..50).map(|row| u32::from(row % 5 == 0)).collect();
    let mut held_out = Vec::new();
    for split in stratified_folds(&labels, 5, 0) {
        assert_eq!(split.held_out.iter().map(|&row| labels[row]).sum::<u32>(), 2);
        assert!(split.training.len() == 40 && split.training.iter().all(|row| !split.held_out.contains(row)));
        held_out.extend(split.held_out);
    }
    held_out.sort();
    assert_eq!(held_out, (0..50).collect::<Vec<_>>());
}
