//! Four unlike learners that vote.

use std::sync::OnceLock;

use anyhow::Result;
use rayon::prelude::*;

use super::learner::{Fitted, Training};
use super::validation::validation_tables;
use super::{Classifier, Learner, Matrix, Table, greatest, shares};

/// The majority vote of [`Ensemble::MEMBERS`]. Of classes with equally many votes, the likeliest wins.
pub struct Ensemble {
    members: Vec<Fitted>,
    /// Validation takes more fits, so it waits until the importance is asked for.
    table: Table,
    seed: u64,
    accuracies: OnceLock<Vec<f32>>,
}

impl Ensemble {
    /// Who votes, the slowest to fit first.
    pub const MEMBERS: [Learner; 4] = [Learner::TabNet, Learner::Logistic, Learner::Boosting, Learner::Forest];

    /// Fits every member to all rows, on rayon's threads. It fails only where [`Table::check`] does.
    pub fn fit(table: &Table, seed: u64) -> Result<Ensemble> {
        let training = Training::new(table)?;
        Ok(Ensemble { members: members(&training, seed), table: training.table, seed, accuracies: OnceLock::new() })
    }
}

impl Classifier for Ensemble {
    fn predict(&self, table: &Table) -> Vec<u32> {
        vote(&self.members, table)
    }

    fn importance(&self) -> Vec<f32> {
        // Not `get_or_init`: a rayon thread that waits for the fits may take up another call to this one.
        let accuracies = self.accuracies.get().cloned().unwrap_or_else(|| {
            let validation = Validation::run(&self.table, self.seed).expect("the table was checked by `fit`");
            self.accuracies.get_or_init(|| validation.member_accuracies).clone()
        });
        weighted_importance(self.members.iter().map(Fitted::importance).zip(accuracies))
    }
}

fn members(training: &Training, seed: u64) -> Vec<Fitted> {
    Ensemble::MEMBERS.par_iter().map(|&learner| Fitted::new(learner, training, seed)).collect()
}

fn vote(members: &[Fitted], table: &Table) -> Vec<u32> {
    let opinions: Vec<Matrix> = members.iter().map(|member| member.probabilities(table)).collect();
    Training::best_labels(&members[0].labels, &count_votes(&opinions))
}

/// The votes for each class, plus less than one for its mean probability.
fn count_votes(opinions: &[Matrix]) -> Matrix {
    let mut votes = Matrix::zeros(opinions[0].dim());
    for probabilities in opinions {
        votes.scaled_add(0.5 / opinions.len() as f32, probabilities);
        for (row, classes) in probabilities.columns().into_iter().enumerate() {
            votes[[greatest(classes.iter().copied()), row]] += 1.0;
        }
    }
    votes
}

/// The mean of the members' importances, each weighted by its accuracy.
fn weighted_importance(members: impl Iterator<Item = (Vec<f32>, f32)>) -> Vec<f32> {
    let mut sums = Vec::new();
    for (importance, accuracy) in members {
        sums.resize(importance.len(), 0.0);
        // If no member is ever right, they count alike.
        sums.iter_mut().zip(importance).for_each(|(sum, share)| *sum += share * accuracy.max(f32::EPSILON));
    }
    shares(sums)
}

/// How the ensemble does on rows that were held out.
pub(super) struct Validation {
    pub accuracy: f32,
    member_accuracies: Vec<f32>,
    /// Of the members that were scored.
    pub importance: Vec<f32>,
}

impl Validation {
    /// Every row must have weight.
    pub fn run(table: &Table, seed: u64) -> Result<Validation> {
        let tables = validation_tables(table, seed);
        let fit = |(training, _): &(Table, Table)| Ok(members(&Training::new(training)?, seed));
        let folds: Vec<Vec<Fitted>> = tables.par_iter().map(fit).collect::<Result<_>>()?;
        let accuracy_of = |predict: &dyn Fn(&[Fitted], &Table) -> Vec<u32>| {
            let (mut right, mut all) = (0.0, 0.0);
            for (members, (_, held_out)) in folds.iter().zip(&tables) {
                right += f64::from(held_out.accuracy(&predict(members, held_out))) * held_out.total_weight();
                all += held_out.total_weight();
            }
            (right / all) as f32
        };
        let of_member = |member: usize| accuracy_of(&|members, held_out| members[member].predict(held_out));
        let member_accuracies: Vec<f32> = (0..Ensemble::MEMBERS.len()).map(of_member).collect();
        let scored = folds.iter().flat_map(|fold| fold.iter().map(Fitted::importance).zip(member_accuracies.clone()));
        let importance = weighted_importance(scored);
        Ok(Validation { accuracy: accuracy_of(&vote), member_accuracies, importance })
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn the_majority_beats_confidence_and_confidence_breaks_a_tie() {
        let (unsure, sure) = (array![[0.51], [0.49]], array![[0.0], [1.0]]);
        let winner = |opinions: [&Matrix; 4]| greatest(count_votes(&opinions.map(Matrix::clone)));
        assert_eq!(winner([&unsure, &unsure, &unsure, &sure]), 0);
        assert_eq!(winner([&unsure, &unsure, &sure, &sure]), 1);
    }

    #[test]
    fn a_more_accurate_member_counts_for_more() {
        let members = [(vec![1.0, 0.0], 0.75), (vec![0.5, 0.5], 0.25)];
        assert_eq!(weighted_importance(members.into_iter()), [0.875, 0.125]);
    }
}
