//! The gradient by every parameter, summed over positions.

use crate::eval::int8::lanes::{LANES, Lanes};
use crate::model::{Affine, Graph, Parameter};

/// A weight is `[out][place][lanes of inputs]`, and a bias is in lanes. Both are padded to whole lanes.
pub struct Gradient(Vec<Vec<Lanes>>);

/// The rows of a parameter's part, and the values of each that are not padding.
fn rows(parameter: &Parameter) -> (usize, usize) {
    match parameter.shape[..] {
        [outputs, inputs, ..] => {
            (outputs.next_multiple_of(LANES) * parameter.fan_in() / inputs, inputs)
        }
        _ => (1, parameter.count()),
    }
}

impl Gradient {
    /// All zero.
    pub fn new(graph: &Graph) -> Gradient {
        let zeros =
            |(rows, width): (usize, usize)| vec![Lanes::default(); rows * width.div_ceil(LANES)];
        Gradient(graph.parameters.iter().map(rows).map(zeros).collect())
    }

    /// Adds the part of the parameter at this place to `sums`, with its channels last, and clears it.
    pub fn drain_into(&mut self, graph: &Graph, at: usize, sums: &mut [f32]) {
        let (_, width) = rows(&graph.parameters[at]);
        for (sums, row) in sums.chunks_mut(width).zip(self.0[at].chunks(width.div_ceil(LANES))) {
            for (sums, lanes) in sums.chunks_mut(LANES).zip(row) {
                sums.iter_mut().zip(lanes.0).for_each(|(sum, value)| *sum += value);
            }
        }
        self.0[at].fill(Lanes::default());
    }

    /// That of a layer's weight, and of its bias.
    #[inline(always)]
    pub(super) fn of(&mut self, Affine(at): Affine) -> [&mut [Lanes]; 2] {
        let [weights, bias] = self.0.get_disjoint_mut([at, at + 1]).expect("a layer has both");
        [weights, bias]
    }

    /// Adds that of a dense layer, given the `delta` of its output, and returns that of its input.
    #[inline(always)]
    pub(super) fn add_dense(
        &mut self,
        affine: Affine,
        weights: &[f32],
        (input, is_rectified): (&[f32], bool),
        delta: &[f32],
    ) -> Vec<f32> {
        let ([sums, bias], least) = (self.of(affine), if is_rectified { 0.0 } else { f32::MIN });
        let active = input.chunks(LANES).map(|it| Lanes::padded(it).0.map(|it| it.max(least)));
        let (active, mut by_input) = (Vec::from_iter(active), vec![0.0; input.len()]);
        let rows = sums.chunks_exact_mut(active.len()).zip(weights.chunks_exact(input.len()));
        for (output, ((sums, weights), delta)) in rows.zip(delta).enumerate() {
            bias[output / LANES][output % LANES] += delta;
            for (sums, active) in sums.iter_mut().zip(&active) {
                sums.0 = std::array::from_fn(|lane| sums.0[lane] + delta * active[lane]);
            }
            by_input.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += delta * weight);
        }
        by_input
            .iter_mut()
            .zip(input)
            .filter(|(_, it)| **it <= least)
            .for_each(|(it, _)| *it = 0.0);
        by_input
    }
}
