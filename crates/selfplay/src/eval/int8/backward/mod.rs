//! The gradient of one position's loss, for training on a CPU.
//!
//! The forward pass is the one that a search uses, so the net is trained as it will be run. A whole
//! position goes forward and back before the next begins, so its activations stay in the cache.

mod convolution;
mod correlate;
mod gradient;
mod maps;
mod watch;

pub use gradient::Gradient;
pub use watch::Moments;

use fearless_simd::{Level, dispatch, prelude::*};
use tianyuan_rules::Size;

use super::grid::Grid;
use super::lanes::Lanes;
use super::pass::{self, Pass};
use super::quantized::{Filter, Quantized};
use super::rounding::Rounding;
use crate::eval::Batch;
use crate::features::Inputs;
use crate::model::{Affine, Graph, Layer, Map};
use convolution::Convolver;

/// One step's weights, as both passes read them.
pub struct Trainable<'a> {
    forward: Quantized,
    /// For each layer that is a convolution of activations.
    transposed: Vec<Vec<Filter>>,
    values: &'a [&'a [f32]],
}

impl<'a> Trainable<'a> {
    /// `values` are those of each parameter, with its channels last.
    pub fn new(graph: &Graph, values: &'a [&'a [f32]]) -> Trainable<'a> {
        let transposed = |layer: &Layer| match *layer {
            Layer::Convolution(Affine(at), from, to) | Layer::Residual(Affine(at), from, to)
                if from != Map::INPUT =>
            {
                convolution::transposed(values[at], graph.widths[from.0], graph.widths[to.0])
            }
            _ => Vec::new(),
        };
        Trainable {
            forward: Quantized::new(graph, values, Rounding::Nearest(127.0)),
            transposed: graph.layers.iter().map(transposed).collect(),
            values,
        }
    }
}

/// What the forward pass keeps of one layer's input.
#[derive(Default)]
struct Saved {
    grid: Option<Grid>,
    /// A bit for each positive value.
    signs: Vec<u16>,
    map: Vec<Lanes>,
    vector: Vec<f32>,
}

/// The memory of both passes over one size of board.
pub struct Backward {
    pass: Pass,
    tape: Vec<Saved>,
    /// The outputs, as in a [`Batch`], and then the reply's logits. The caller replaces each with the
    /// gradient of the loss by it.
    pub row: Vec<f32>,
    /// The gradient by each map before its ReLU, and by the vector.
    deltas: Vec<Vec<Lanes>>,
    vector: Vec<f32>,
    convolver: Convolver,
}

impl Backward {
    pub fn new(size: Size, Trainable { forward: net, .. }: &Trainable<'_>) -> Backward {
        let saved = |layer: &Layer| match *layer {
            Layer::Convolution(_, from, _) | Layer::Residual(_, from, _) if from != Map::INPUT => {
                Saved { grid: Some(Grid::new(size, net.padded_width(from), 0)), ..Saved::default() }
            }
            _ => Saved::default(),
        };
        let pass = Pass::new(size, net);
        Backward {
            tape: net.layers.iter().map(saved).collect(),
            row: vec![0.0; Batch::row_length(size) + size.points()],
            deltas: pass.maps.clone(),
            vector: Vec::new(),
            convolver: Convolver::new(size, net),
            pass,
        }
    }

    /// Runs the net on one position. `moments` has an entry for each layer, or is empty.
    pub fn forward(&mut self, net: &Trainable<'_>, at: (&Inputs, usize), moments: &mut [Moments]) {
        dispatch!(Level::new(), simd => self.forward_with(simd, &net.forward, at, moments));
    }

    /// Adds the gradient of the position that has just gone forward. `pulls` has an entry for each
    /// layer, or is empty: the gradient by each of the units that it watches. The seed is for rounding.
    pub fn backward(
        &mut self,
        net: &Trainable<'_>,
        at: (&Inputs, usize),
        pulls: &[Vec<f32>],
        seed: u32,
        gradient: &mut Gradient,
    ) {
        self.convolver.seed = seed;
        dispatch!(Level::new(), simd => self.backward_with(simd, net, at, pulls, gradient));
    }

    #[inline(always)]
    fn forward_with<S: Simd>(
        &mut self,
        simd: S,
        net: &Quantized,
        at: (&Inputs, usize),
        moments: &mut [Moments],
    ) {
        let Backward { pass, tape, row, .. } = self;
        let (row, reply) = row.split_at_mut(Batch::row_length(pass.size));
        pass.load(at.0, at.1);
        for (place, (&layer, saved)) in net.layers.iter().zip(tape).enumerate() {
            match layer {
                Layer::Convolution(_, Map::INPUT, _) | Layer::Residual(_, Map::INPUT, _) => {}
                Layer::Convolution(_, map, _)
                | Layer::Residual(_, map, _)
                | Layer::GlobalPool(map)
                | Layer::ChainSum(map, _) => maps::signs(simd, &pass.maps[map.0], &mut saved.signs),
                Layer::RmsNorm(map, _) => saved.map.clone_from(&pass.maps[map.0]),
                Layer::PointHead(affine, map) => {
                    saved.map.clone_from(&pass.maps[map.0]);
                    pass::weigh_points(simd, &net.point_weights(affine)[2], &saved.map, reply);
                }
                Layer::Dense(..) => saved.vector.clone_from(&pass.vector),
                Layer::Watch(map) => match (moments.get_mut(place), map) {
                    (Some(moments), Some(Map(map))) => {
                        moments.add_map(&pass.maps[map], net.widths[map]);
                    }
                    (Some(moments), None) => moments.add(&pass.vector),
                    (None, _) => {}
                },
                Layer::ReadTerms
                | Layer::GlobalBias(_)
                | Layer::CountLead
                | Layer::ValueHead(_) => {}
            }
            pass.run(net, &[layer], at, row);
            if let (Layer::Convolution(_, from, _) | Layer::Residual(_, from, _), Some(grid)) =
                (layer, &mut saved.grid)
            {
                std::mem::swap(grid, &mut pass.grids[from.0]);
            }
        }
    }

    /// Every delta is zero before and after it: the layer that makes a map clears its delta.
    #[inline(always)]
    fn backward_with<S: Simd>(
        &mut self,
        simd: S,
        net: &Trainable<'_>,
        at: (&Inputs, usize),
        pulls: &[Vec<f32>],
        gradient: &mut Gradient,
    ) {
        let Backward { pass, tape, row, deltas, vector, convolver } = self;
        let (points, widths) = (pass.size.points(), &net.forward.widths);
        let (policy, rest) = row.split_at(points);
        let (scalars, rest) = rest.split_at(3);
        let (ownership, reply) = rest.split_at(points);
        for (place, (&layer, saved)) in net.forward.layers.iter().zip(&*tape).enumerate().rev() {
            match layer {
                Layer::Convolution(affine, from, to) | Layer::Residual(affine, from, to) => {
                    let [weights, bias] = gradient.of(affine);
                    convolver.take(simd, to, &deltas[to.0], bias);
                    let input = saved.grid.as_ref().unwrap_or(&pass.grids[Map::INPUT.0]);
                    convolver.add_by_weights(simd, to, input, weights);
                    if matches!(layer, Layer::Convolution(..)) {
                        deltas[to.0].fill(Lanes::default());
                    }
                    let (filters, sums) = (&net.transposed[place], &mut pass.sums);
                    let by_input = (&saved.signs[..], &mut deltas[from.0][..]);
                    convolver.add_by_input(simd, to, filters, sums, by_input);
                }
                Layer::ReadTerms => vector.clear(),
                Layer::GlobalPool(map) => {
                    maps::spread(simd, vector, &saved.signs, points, &mut deltas[map.0]);
                    vector.clear();
                }
                Layer::Dense(affine, is_rectified) => {
                    let input = (&saved.vector[..], is_rectified);
                    *vector = gradient.add_dense(affine, net.values[affine.0], input, vector);
                }
                Layer::GlobalBias(map) => {
                    vector.resize(widths[map.0], 0.0);
                    maps::add_sums(simd, &deltas[map.0], points, vector);
                }
                Layer::ChainSum(map, channels) => {
                    // The sum over chains is its own transpose.
                    pass::sum_over_chains(simd, at, channels, f32::MIN, &mut deltas[map.0]);
                    maps::keep_positive(simd, &saved.signs, &mut deltas[map.0]);
                }
                Layer::RmsNorm(map, size) => {
                    let values = widths[map.0] * points;
                    maps::denormalize(simd, size, values, &saved.map, &mut deltas[map.0]);
                }
                Layer::PointHead(affine, map) => {
                    let (heads, outputs) =
                        (net.forward.point_weights(affine), [policy, ownership, reply]);
                    let (sums, delta) = (gradient.of(affine), &mut deltas[map.0]);
                    maps::point_head(simd, heads, outputs, &saved.map, sums, delta);
                }
                // Nothing is learnt through the count.
                Layer::CountLead => _ = vector.pop(),
                Layer::ValueHead(correction) => {
                    let lead = scalars[2] + scalars[1] / pass.deviation;
                    [scalars[0], scalars[1], correction * lead][..].clone_into(vector);
                }
                Layer::Watch(map) => match (pulls.get(place), map) {
                    (Some(pull), Some(map)) => {
                        pass::add_bias(simd, pull, points, &mut deltas[map.0])
                    }
                    (Some(pull), None) => vector.iter_mut().zip(pull).for_each(|(a, b)| *a += b),
                    (None, _) => {}
                },
            }
        }
    }
}
