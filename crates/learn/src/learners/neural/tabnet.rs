//! TabNet (Arik and Pfister). At each step an attentive transformer picks a few inputs by a sparsemax mask, and a
//! feature transformer of gated linear units turns them into a part of the decision and what the next step attends by.

use std::f32::consts::FRAC_1_SQRT_2;

use ndarray::{Array1, Axis};
use rand::rngs::SmallRng;

use super::descent::{Schedule, descend, epoch, mean_errors};
use super::tape::{Moments, Parameters, Tape, Value};
use crate::learners::scale::InputModel;
use crate::learners::softmax::softmax;
use crate::learners::{Matrix, Table};

const STEPS: usize = 2;
/// The units of a feature transformer that go to the decision, and to the next step's attention.
const DECIDING: usize = 16;
const ATTENDING: usize = 8;
const UNITS: usize = DECIDING + ATTENDING;
/// At 1 an input serves only one step; above, it may be used again.
const RELAXATION: f32 = 1.3;
/// The weight of the masks' entropy in the loss.
const SPARSITY: f32 = 1e-3;
const SCHEDULE: Schedule = Schedule { batch: 128, epochs: 40, updates: 200..=2000, learning_rate: 0.04, decay: 0.05 };

/// A linear layer and its batch normalisation.
struct Layer {
    weights: Value,
    gain: Value,
    bias: Value,
}

impl Layer {
    fn new(parameters: &mut Parameters, weights: Value, units: usize, gain: f32) -> Layer {
        Layer { weights, gain: parameters.per_unit(units, gain), bias: parameters.per_unit(units, 0.0) }
    }

    fn apply(&self, tape: &mut Tape, of: Value) -> Value {
        let product = tape.product(self.weights, of);
        tape.normalised(product, self.gain, self.bias)
    }
}

/// A feature transformer: a block whose weights all steps share, then one of the step's own.
struct Transformer([Layer; 2]);

impl Transformer {
    fn apply(&self, tape: &mut Tape, inputs: Value) -> Value {
        let shared = self.0[0].apply(tape, inputs);
        let shared = tape.gated(shared);
        let own = self.0[1].apply(tape, shared);
        let own = tape.gated(own);
        tape.sum([shared, own], FRAC_1_SQRT_2)
    }
}

struct Layers {
    /// Sees all inputs, and only tells the first step what to attend to.
    opening: Transformer,
    /// The attentive transformer and the feature transformer of each step.
    steps: Vec<(Layer, Transformer)>,
    output: (Value, Value),
}

struct Pass {
    scores: Value,
    /// The mask of each step and its part of the decision.
    steps: Vec<(Value, Value)>,
}

impl Layers {
    fn new(parameters: &mut Parameters, inputs: usize, classes: usize, rng: &mut SmallRng) -> Layers {
        let shared = parameters.weights(2 * UNITS, inputs, rng);
        let transformer = |parameters: &mut Parameters, rng: &mut SmallRng| {
            let own = parameters.weights(2 * UNITS, UNITS, rng);
            Transformer([shared, own].map(|weights| Layer::new(parameters, weights, 2 * UNITS, 1.0)))
        };
        let opening = transformer(parameters, rng);
        let step = |_| {
            // Sparsemax passes no gradient to what it masks. A small gain starts the masks nearly even, so that they
            // close on the inputs that prove useful; from the usual gain of 1 it takes thousands of updates to find those.
            let weights = parameters.weights(inputs, ATTENDING, rng);
            (Layer::new(parameters, weights, inputs, 0.1 / inputs as f32), transformer(parameters, rng))
        };
        let steps = (0..STEPS).map(step).collect();
        Layers {
            opening,
            steps,
            output: (parameters.weights(classes, DECIDING, rng), parameters.per_unit(classes, 0.0)),
        }
    }

    fn pass(&self, tape: &mut Tape, inputs: Value) -> Pass {
        let mut features = self.opening.apply(tape, inputs);
        let mut steps: Vec<(Value, Value)> = Vec::new();
        for (attention, transformer) in &self.steps {
            let attending = tape.units(features, DECIDING..UNITS);
            let mut wanted = attention.apply(tape, attending);
            // The prior: what earlier steps used counts for less.
            for &(mask, _) in &steps {
                let unused = tape.taken_from(RELAXATION, mask);
                wanted = tape.times([wanted, unused]);
            }
            let mask = tape.sparsemax(wanted);
            let masked = tape.times([mask, inputs]);
            features = transformer.apply(tape, masked);
            let deciding = tape.units(features, 0..DECIDING);
            steps.push((mask, tape.rectified(deciding)));
        }
        let decision = steps[1..].iter().fold(steps[0].1, |sum, &(_, part)| tape.sum([sum, part], 1.0));
        let scores = tape.product(self.output.0, decision);
        Pass { scores: tape.biased(scores, self.output.1), steps }
    }
}

impl Pass {
    /// The gradient of the mean cross-entropy plus `sparsity` times the mean entropy of the masks.
    fn loss_gradient(&self, tape: &Tape, labels: &[u32], sparsity: f32) -> Vec<(Value, Matrix)> {
        let scale = sparsity / (STEPS * labels.len()) as f32;
        let of_entropy = |share: f32| if share > 0.0 { -scale * (share.ln() + 1.0) } else { 0.0 };
        let masks = self.steps.iter().map(|&(mask, _)| (mask, tape[mask].mapv(of_entropy)));
        masks.chain([(self.scores, mean_errors(&tape[self.scores], labels))]).collect()
    }

    /// The masks, each weighted by how much its step added to the decision.
    fn importance(&self, tape: &Tape) -> Vec<f32> {
        let of_step = |&(mask, part): &(Value, Value)| tape[mask].dot(&tape[part].sum_axis(Axis(0)));
        self.steps.iter().map(of_step).reduce(|sum: Array1<f32>, step| sum + step).unwrap_or_default().to_vec()
    }
}

pub struct TabNet {
    layers: Layers,
    parameters: Parameters,
    moments: Vec<Moments>,
    importance: Vec<f32>,
}

impl TabNet {
    pub fn fit(inputs: Matrix, table: &Table, rng: &mut SmallRng) -> TabNet {
        let mut parameters = Parameters::default();
        let layers = Layers::new(&mut parameters, inputs.nrows(), table.classes as usize, rng);
        descend(&mut parameters, &SCHEDULE, (&inputs, table), rng, |tape, batch, labels| {
            layers.pass(tape, batch).loss_gradient(tape, labels, SPARSITY)
        });
        // One pass over a whole epoch gives the normalisations exact moments, where running means would lag.
        let mut tape = Tape::new(&parameters, Vec::new());
        let all = tape.given(inputs.select(Axis(1), &epoch(&table.weights, rng)));
        let importance = layers.pass(&mut tape, all).importance(&tape);
        TabNet { layers, parameters, moments: tape.moments, importance }
    }
}

impl InputModel for TabNet {
    fn probabilities(&self, inputs: Matrix) -> Matrix {
        let mut tape = Tape::new(&self.parameters, self.moments.clone());
        let inputs = tape.given(inputs);
        let scores = self.layers.pass(&mut tape, inputs).scores;
        softmax(tape[scores].clone())
    }

    fn importance(&self) -> Vec<f32> {
        self.importance.clone()
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::learners::softmax::loss;

    /// TabNet uses every operation of the tape.
    #[test]
    fn the_gradient_matches_finite_differences() {
        const NUDGE: f32 = 5e-4;
        let (rng, labels, sparsity) = (&mut SmallRng::seed_from_u64(1), [0, 1, 2, 0, 1, 2, 1, 1], 0.5);
        let mut parameters = Parameters::default();
        let layers = Layers::new(&mut parameters, 5, 3, rng);
        parameters.0.iter_mut().flatten().for_each(|value| *value += rng.random_range(-0.3..0.3));
        let inputs = Matrix::from_shape_simple_fn((5, labels.len()), || rng.random_range(-2.0..2.0));
        let run = |parameters: &Parameters| {
            let mut tape = Tape::new(parameters, Vec::new());
            let inputs = tape.given(inputs.clone());
            (layers.pass(&mut tape, inputs), tape)
        };
        let (pass, tape) = run(&parameters);
        assert!(pass.steps.iter().all(|&(mask, _)| tape[mask].iter().any(|&share| share == 0.0)));

        for (index, gradient) in tape.gradients(pass.loss_gradient(&tape, &labels, sparsity)).iter().enumerate() {
            let length = gradient.pow2().sum().sqrt();
            let loss_at = |distance: f32| {
                let mut nudged = parameters.clone();
                nudged.0[index].scaled_add(distance / length, gradient);
                let (pass, tape) = run(&nudged);
                let shares = pass.steps.iter().flat_map(|&(mask, _)| &tape[mask]).filter(|&&share| share > 0.0);
                let entropy: f32 = shares.map(|share| -share * share.ln()).sum();
                let errors = loss(&softmax(tape[pass.scores].clone()), &labels, &[1.0; 8]) as f32;
                (errors + sparsity * entropy / STEPS as f32) / labels.len() as f32
            };
            let measured = (loss_at(NUDGE) - loss_at(-NUDGE)) / (2.0 * NUDGE);
            assert!((measured - length).abs() < 0.03 * length + 1e-3, "parameter {index}: {measured} for {length}");
        }
    }
}
