//! A space's configs as points: one code for each parameter.

use rand::rngs::SmallRng;
use trimtab_space::params::{Config, Parameter, Space, Value};

use super::axis::{Axis, Feature, INACTIVE};

pub type Point = Vec<u64>;

pub struct Grid {
    pub space: Space,
    pub axes: Vec<Axis>,
    /// The kind of each number that describes a point, and the axis that it comes from.
    pub features: Vec<(Feature, usize)>,
    has_conditions: bool,
}

impl Grid {
    pub fn new(space: Space) -> Grid {
        let parameters = space.parameters();
        let axes: Vec<Axis> = parameters.iter().map(|p| Axis::new(&p.domain, p.when.is_some())).collect();
        let features =
            axes.iter().zip(0..).flat_map(|(axis, index)| axis.features().iter().map(move |&f| (f, index))).collect();
        let has_conditions = parameters.iter().any(|parameter| parameter.when.is_some());
        Grid { space, axes, features, has_conditions }
    }

    /// `None` if a value lies outside its domain, however it is spelt. Names that the space lacks are passed over.
    pub fn point_of(&self, config: &Config) -> Option<Point> {
        let code = |(parameter, axis): (&Parameter, &Axis)| match config.get(&parameter.name) {
            Some(value) => axis.code_of(value).or_else(|| axis.code_of(&parameter.domain.own(value)?)),
            None => Some(INACTIVE),
        };
        self.space.parameters().iter().zip(&self.axes).map(code).collect()
    }

    pub fn config_of(&self, point: &[u64]) -> Config {
        let active = self.space.parameters().iter().zip(&self.axes).zip(point).filter(|&(_, &code)| code != INACTIVE);
        active.map(|((parameter, axis), &code)| (parameter.name.clone(), axis.value(code))).collect()
    }

    /// The values of a point in which no parameter is inactive.
    fn values(&self, point: &[u64]) -> Vec<Value> {
        self.axes.iter().zip(point).map(|(axis, &code)| axis.value(code)).collect()
    }

    pub fn draw(&self, rng: &mut SmallRng) -> Point {
        self.axes.iter().map(|axis| axis.draw(rng)).collect()
    }

    /// Gives a value to each parameter that is active and to no other. `None` if the point breaks a constraint.
    pub fn settle(&self, mut point: Point, rng: &mut SmallRng) -> Option<Point> {
        for (code, axis) in point.iter_mut().zip(&self.axes).filter(|(code, _)| **code == INACTIVE) {
            *code = axis.draw(rng);
        }
        if self.has_conditions {
            let config = self.space.config_of(&self.values(&point))?;
            for (code, parameter) in point.iter_mut().zip(self.space.parameters()) {
                if !config.contains_key(&parameter.name) {
                    *code = INACTIVE;
                }
            }
        } else if !self.space.constraints().is_empty() && !self.space.permits(&self.values(&point)) {
            return None;
        }
        Some(point)
    }

    /// The features of a point.
    pub fn describe(&self, point: &[u64]) -> Vec<f32> {
        let mut row = Vec::with_capacity(self.features.len());
        self.axes.iter().zip(point).for_each(|(axis, &code)| axis.describe(code, &mut row));
        row
    }
}
