//! The mean and the variance of the units that training watches.

use crate::eval::int8::lanes::{LANES, Lanes};

/// Sums over positions, and for a map over their points.
#[derive(Clone, Default)]
pub struct Moments {
    /// For each unit, of its values and of their squares.
    sums: Vec<[f32; 2]>,
    /// The values of each unit so far.
    pub count: usize,
}

impl Moments {
    pub(super) fn add(&mut self, vector: &[f32]) {
        self.sums.resize(vector.len(), [0.0; 2]);
        self.add_from(0, vector);
        self.count += 1;
    }

    pub(super) fn add_map(&mut self, map: &[Lanes], width: usize) {
        let points = map.len() / width.div_ceil(LANES);
        self.sums.resize(width, [0.0; 2]);
        for (group, lanes) in map.chunks_exact(points).enumerate() {
            lanes.iter().for_each(|lanes| self.add_from(group * LANES, lanes));
        }
        self.count += points;
    }

    /// Each unit's mean and variance.
    pub fn units(&self) -> impl ExactSizeIterator<Item = [f32; 2]> {
        let means = self.sums.iter().map(|sums| sums.map(|sum| sum / self.count as f32));
        means.map(|[mean, square]| [mean, (square - mean * mean).max(0.0)])
    }

    #[inline(always)]
    fn add_from(&mut self, first: usize, values: &[f32]) {
        for ([sum, squares], value) in self.sums[first..].iter_mut().zip(values) {
            (*sum, *squares) = (*sum + value, *squares + value * value);
        }
    }
}
