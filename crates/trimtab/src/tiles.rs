//! Going through a box tile by tile.

use std::ops::Range;

/// The tiles that tuning tries: a small one for bodies that read across the layout, as a transpose does, and one of
/// long rows for stencils whose neighbouring rows or planes would not stay in cache.
const TILES: [[usize; 3]; 2] = [[8, 32, 32], [32, 16, 1024]];
/// A smaller box stays in cache anyway.
const LEAST_ITEMS: usize = 1 << 14;

/// Axes are planes, rows and columns. Positions run along the columns.
#[derive(Clone, Copy)]
pub struct Tiling {
    extents: [usize; 3],
    tile: [usize; 3],
    counts: [usize; 3],
}

impl Tiling {
    pub fn new(extents: [usize; 3], tile: [usize; 3]) -> Tiling {
        let tile: [usize; 3] = std::array::from_fn(|axis| tile[axis].min(extents[axis]).max(1));
        Tiling { extents, tile, counts: std::array::from_fn(|axis| extents[axis].div_ceil(tile[axis])) }
    }

    /// Those that would change the order of a box's items.
    pub fn candidates(extents: [usize; 3]) -> [Option<Tiling>; 2] {
        let [planes, rows, columns] = extents;
        let is_large = planes.saturating_mul(rows).saturating_mul(columns) >= LEAST_ITEMS;
        let reorders = |tile: [usize; 3]| columns > tile[2] && planes * rows > 1 || rows > tile[1] && planes > 1;
        TILES.map(|tile| (is_large && reorders(tile)).then(|| Tiling::new(extents, tile)))
    }

    pub fn count(&self) -> usize {
        if self.counts.contains(&0) { 0 } else { self.counts.iter().product() }
    }

    /// The items in a whole tile.
    pub fn weight(&self) -> usize {
        self.tile.into_iter().fold(1, usize::saturating_mul)
    }

    /// Gives `visit` the positions of tile `number`, in as few ranges as it can.
    pub fn visit(&self, number: usize, visit: impl Fn(Range<usize>)) {
        let [_, down, across] = self.counts;
        let corner = [number / across / down, number / across % down, number % across];
        let [planes, rows, columns]: [Range<usize>; 3] = std::array::from_fn(|axis| {
            let start = corner[axis] * self.tile[axis];
            start..start + self.tile[axis].min(self.extents[axis] - start)
        });
        let start_of = |plane, row| (plane * self.extents[1] + row) * self.extents[2];
        for plane in planes {
            if across == 1 {
                visit(start_of(plane, rows.start)..start_of(plane, rows.end));
            } else {
                rows.clone()
                    .for_each(|row| visit(start_of(plane, row) + columns.start..start_of(plane, row) + columns.end));
            }
        }
    }
}
