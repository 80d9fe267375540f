//! A perceptron with one hidden layer.

use rand::rngs::SmallRng;

use super::descent::{Schedule, descend, mean_errors};
use super::tape::{Parameters, Tape, Value};
use crate::learners::scale::InputModel;
use crate::learners::softmax::{loss, softmax};
use crate::learners::{Matrix, Table};

const HIDDEN: usize = 64;
const SCHEDULE: Schedule = Schedule { batch: 64, epochs: 50, updates: 400..=4000, learning_rate: 0.01, decay: 0.2 };

/// The weights and the bias of each layer.
struct Layers([(Value, Value); 2]);

impl Layers {
    fn scores(&self, tape: &mut Tape, inputs: Value) -> Value {
        let layer = |tape: &mut Tape, (weights, bias), of| {
            let product = tape.product(weights, of);
            tape.biased(product, bias)
        };
        let hidden = layer(tape, self.0[0], inputs);
        let hidden = tape.rectified(hidden);
        layer(tape, self.0[1], hidden)
    }
}

pub struct Network {
    layers: Layers,
    parameters: Parameters,
    /// What it was fitted to, for the importance, which few callers ask for.
    inputs: Matrix,
    labels: Vec<u32>,
    weights: Vec<f32>,
}

impl Network {
    pub fn fit(inputs: Matrix, table: &Table, rng: &mut SmallRng) -> Network {
        let mut parameters = Parameters::default();
        let layer = |(outputs, inputs)| (parameters.weights(outputs, inputs, rng), parameters.per_unit(outputs, 0.0));
        let layers = Layers([(HIDDEN, inputs.nrows()), (table.classes as usize, HIDDEN)].map(layer));
        descend(&mut parameters, &SCHEDULE, (&inputs, table), rng, |tape, batch, labels| {
            let scores = layers.scores(tape, batch);
            vec![(scores, mean_errors(&tape[scores], labels))]
        });
        Network { layers, parameters, inputs, labels: table.labels.clone(), weights: table.weights.clone() }
    }
}

impl InputModel for Network {
    fn probabilities(&self, inputs: Matrix) -> Matrix {
        let mut tape = Tape::new(&self.parameters, Vec::new());
        let inputs = tape.given(inputs);
        let scores = self.layers.scores(&mut tape, inputs);
        softmax(tape[scores].clone())
    }

    /// How much the loss rises when an input is held at its mean.
    fn importance(&self) -> Vec<f32> {
        let loss = |inputs| loss(&self.probabilities(inputs), &self.labels, &self.weights);
        let with_all = loss(self.inputs.clone());
        let rise = |input| {
            let mut inputs = self.inputs.clone();
            inputs.row_mut(input).fill(0.0);
            (loss(inputs) - with_all).max(0.0) as f32
        };
        (0..self.inputs.nrows()).map(rise).collect()
    }
}
