//! The parameters of a lattice, and the numbering of their combinations.

/// One parameter, whose values are known by their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// How many values it has.
    pub len: u64,
    /// Whether neighbouring values tend to cost about the same.
    pub ordered: bool,
}

/// One combination, in a word so that threads can share it. Zero is the first value of every axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point(pub u64);

/// The axes of a lattice, some of which may be pinned to one position.
#[derive(Clone, Debug)]
pub struct Shape {
    axes: Vec<Axis>,
    strides: Vec<u64>,
    pins: Vec<Option<u64>>,
    /// The axes that leave a choice. Unordered ones come first, so that every variant is tried early.
    free: Vec<usize>,
}

impl Shape {
    /// `None` if an axis is empty, or there are 2⁶⁴ combinations or more.
    pub fn new(axes: &[Axis]) -> Option<Shape> {
        let mut strides = Vec::new();
        let mut size = 1u64;
        for axis in axes {
            strides.push(size);
            size = size.checked_mul(axis.len).filter(|&size| size > 0)?;
        }
        let mut shape = Shape { axes: axes.to_vec(), strides, pins: vec![None; axes.len()], free: Vec::new() };
        shape.list_free_axes();
        Some(shape)
    }

    /// Holds `axis` at a position, or frees it. Choosers made before this must be made anew.
    pub fn pin(&mut self, axis: usize, position: Option<u64>) {
        assert!(position.is_none_or(|position| position < self.axes[axis].len), "pinned beyond the axis");
        self.pins[axis] = position;
        self.list_free_axes();
    }

    fn list_free_axes(&mut self) {
        self.free = (0..self.axes.len()).filter(|&axis| self.pins[axis].is_none() && self.axes[axis].len > 1).collect();
        self.free.sort_by_key(|&axis| self.axes[axis].ordered);
    }

    /// Where `point` lies on `axis`.
    #[inline]
    pub fn position(&self, point: Point, axis: usize) -> u64 {
        point.0 / self.strides[axis] % self.axes[axis].len
    }

    /// The point like `point` that obeys the pins.
    pub fn conform(&self, point: Point) -> Point {
        self.pins
            .iter()
            .enumerate()
            .fold(point, |point, (axis, pin)| pin.map_or(point, |to| self.moved(point, axis, to)))
    }

    /// Whether more than one point obeys the pins.
    pub fn leaves_a_choice(&self) -> bool {
        !self.free.is_empty()
    }

    pub(super) fn moved(&self, point: Point, axis: usize, to: u64) -> Point {
        Point(point.0 - self.position(point, axis) * self.strides[axis] + to * self.strides[axis])
    }

    pub(super) fn axis(&self, axis: usize) -> Axis {
        self.axes[axis]
    }

    pub(super) fn free(&self) -> &[usize] {
        &self.free
    }

    /// How many points obey the pins.
    pub(super) fn size(&self) -> u64 {
        self.free.iter().map(|&axis| self.axes[axis].len).product()
    }
}
