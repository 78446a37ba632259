//! Where a sketch's curves meet.

use std::collections::HashMap;

use glam::DVec2;

use super::JOIN_TOLERANCE;

/// Numbers the places where curves end, counting ends within the tolerance as one place.
#[derive(Debug, Default)]
pub struct Joints {
    pub(crate) points: Vec<DVec2>,
    cells: HashMap<(i64, i64), Vec<usize>>,
}

impl Joints {
    /// The number of the joint at this point, which is added if there is none.
    pub fn at(&mut self, point: DVec2) -> usize {
        let cell = (point / JOIN_TOLERANCE).floor();
        let (x, y) = (cell.x as i64, cell.y as i64);
        let around = (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| (x, y)));
        let mut near = around
            .filter_map(|cell| self.cells.get(&cell))
            .flatten()
            .copied();
        near.find(|joint| self.points[*joint].distance(point) <= JOIN_TOLERANCE)
            .unwrap_or_else(|| {
                self.cells
                    .entry((x, y))
                    .or_default()
                    .push(self.points.len());
                self.points.push(point);
                self.points.len() - 1
            })
    }

    /// How many joints there are.
    pub(crate) fn len(&self) -> usize {
        self.points.len()
    }
}
