//! Runs a net's layers on one position, with 8-bit convolutions. The maps stay in fp32.

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use tianyuan_rules::Size;

use super::grid::Grid;
use super::kernel::Sums;
use super::lanes::{LANES, Lanes};
use super::quantized::{PointWeights, Quantized};
use crate::features::{Inputs, TERMS};
use crate::model::{LEAST_POWER, LEAST_VARIANCE, Layer, Map, lead_unit};

/// The memory of a pass over one size of board, with maps of some widths.
pub struct Pass {
    pub size: Size,
    widths: Vec<usize>,
    /// Each is `[lanes of channels][point]`. The input has only its grid.
    pub maps: Vec<Vec<Lanes>>,
    pub grids: Vec<Grid>,
    pub sums: Box<Sums>,
    pub vector: Vec<f32>,
    spare: Vec<f32>,
    /// The lead that the ownership adds up to, and its standard deviation, both in the net's unit.
    counted: f32,
    pub deviation: f32,
}

impl Pass {
    pub fn new(size: Size, net: &Quantized) -> Pass {
        let map = |width: &usize| vec![Lanes::default(); width.div_ceil(LANES) * size.points()];
        let grid = |map| Grid::new(size, net.padded_width(Map(map)), 0);
        Pass {
            size,
            widths: net.widths.clone(),
            maps: net.widths.iter().map(map).collect(),
            grids: (0..net.widths.len()).map(grid).collect(),
            sums: Box::new([[Lanes::default(); _]; _]),
            vector: Vec::new(),
            spare: Vec::new(),
            counted: 0.0,
            deviation: 1.0,
        }
    }

    pub fn fits(&self, net: &Quantized) -> bool {
        self.widths == net.widths
    }

    /// Takes the position at `index`.
    pub fn load(&mut self, inputs: &Inputs, index: usize) {
        let values = self.size.points() * self.widths[Map::INPUT.0];
        self.grids[Map::INPUT.0].load(&inputs.planes[index * values..][..values]);
    }

    /// Runs some of the net's layers on the position that it has loaded. They write its row of outputs.
    pub fn run(
        &mut self,
        net: &Quantized,
        layers: &[Layer],
        at: (&Inputs, usize),
        row: &mut [f32],
    ) {
        dispatch!(Level::new(), simd => self.run_with(simd, net, layers, at, row));
    }

    #[inline(always)]
    fn run_with<S: Simd>(
        &mut self,
        simd: S,
        net: &Quantized,
        layers: &[Layer],
        (inputs, index): (&Inputs, usize),
        row: &mut [f32],
    ) {
        let Pass { size, widths, maps, grids, sums, vector, spare, counted, deviation } = self;
        let points = size.points();
        let (logits, rest) = row.split_at_mut(points);
        let (scalars, ownership) = rest.split_at_mut(3);
        for layer in layers {
            match *layer {
                Layer::Convolution(affine, from, to) | Layer::Residual(affine, from, to) => {
                    if from != Map::INPUT {
                        grids[from.0].quantize(simd, &maps[from.0]);
                    }
                    let adds = matches!(layer, Layer::Residual(..));
                    grids[from.0].convolve(simd, net.filters(affine), sums, adds, &mut maps[to.0]);
                }
                Layer::ReadTerms => inputs.terms[index * TERMS..][..TERMS].clone_into(vector),
                Layer::GlobalPool(map) => {
                    mean_of_positive(simd, &maps[map.0], points, vector);
                    vector.truncate(widths[map.0]);
                }
                Layer::Dense(affine, is_rectified) => {
                    if is_rectified {
                        vector.iter_mut().for_each(|value| *value = value.max(0.0));
                    }
                    net.linear(affine).apply(vector, spare);
                    std::mem::swap(vector, spare);
                }
                Layer::GlobalBias(map) => add_bias(simd, vector, points, &mut maps[map.0]),
                Layer::ChainSum(map, channels) => {
                    sum_over_chains(simd, (inputs, index), channels, 0.0, &mut maps[map.0]);
                }
                Layer::RmsNorm(map, size) => {
                    let gain = norm_gain(simd, size, widths[map.0] * points, &maps[map.0]);
                    for lanes in &mut maps[map.0] {
                        (f32x16::from_slice(simd, lanes) * gain).store_slice(lanes);
                    }
                }
                Layer::PointHead(affine, map) => {
                    let [policy, owner, _] = net.point_weights(affine);
                    weigh_points(simd, policy, &maps[map.0], logits);
                    weigh_points(simd, owner, &maps[map.0], ownership);
                }
                Layer::CountLead => {
                    let ((area, doubt), unit) = (count(simd, ownership), lead_unit(*size));
                    *counted = (area + inputs.komi[index]) / unit;
                    *deviation = (LEAST_VARIANCE + doubt).sqrt() / unit;
                    vector.push(*counted);
                }
                Layer::ValueHead(correction) => {
                    let lead = correction * vector[2] + *counted;
                    scalars.copy_from_slice(&[vector[0], vector[1] + lead / *deviation, lead]);
                }
                Layer::Watch(_) => {}
            }
        }
    }
}

#[inline(always)]
fn mean_of_positive<S: Simd>(simd: S, map: &[Lanes], points: usize, means: &mut Vec<f32>) {
    means.clear();
    for group in map.chunks_exact(points) {
        let mut sum = f32x16::splat(simd, 0.0);
        for lanes in group {
            sum += f32x16::from_slice(simd, lanes).max(0.0);
        }
        means.extend((sum / points as f32).to_array());
    }
}

#[inline(always)]
pub fn add_bias<S: Simd>(simd: S, bias: &[f32], points: usize, map: &mut [Lanes]) {
    for (bias, group) in bias.chunks(LANES).zip(map.chunks_exact_mut(points)) {
        let bias = f32x16::from_slice(simd, &Lanes::padded(bias));
        for lanes in group {
            (f32x16::from_slice(simd, lanes) + bias).store_slice(lanes);
        }
    }
}

/// Gives the first channels of each stone their sum over its chain. No value counts as under `least`.
#[inline(always)]
pub fn sum_over_chains<S: Simd>(
    simd: S,
    (inputs, index): (&Inputs, usize),
    channels: usize,
    least: f32,
    map: &mut [Lanes],
) {
    let count = inputs.size.points();
    let heads = &inputs.chain_heads[index * count..][..count];
    let scales = &inputs.chain_scales[index * count..][..count];
    for (first, points) in (0..channels).step_by(LANES).zip(map.chunks_exact_mut(count)) {
        let chosen = f32x16::from_fn(simd, |lane| f32::from(first + lane < channels));
        // A chain's head comes before its other stones, so it can hold their sum.
        for (at, &head) in heads.iter().enumerate() {
            let own = f32x16::from_slice(simd, &points[at]).max(least);
            own.store_slice(&mut points[at]);
            if head as usize != at {
                let sum = &mut points[head as usize];
                own.mul_add(chosen, f32x16::from_slice(simd, sum)).store_slice(sum);
            }
        }
        for (at, (&head, &scale)) in heads.iter().zip(scales).enumerate().rev() {
            let own = f32x16::from_slice(simd, &points[at]);
            let sum = f32x16::from_slice(simd, &points[head as usize]) * scale;
            (sum - own).mul_add(chosen, own).store_slice(&mut points[at]);
        }
    }
}

/// What gives a map this root mean square. `values` leaves out the padding, which is zero.
#[inline(always)]
pub fn norm_gain<S: Simd>(simd: S, size: f32, values: usize, map: &[Lanes]) -> f32 {
    let mut power = f32x16::splat(simd, 0.0);
    for lanes in map {
        let active = f32x16::from_slice(simd, lanes).max(0.0);
        power = active.mul_add(active, power);
    }
    size / (power.reduce_sum() / values as f32 + LEAST_POWER).sqrt()
}

#[inline(always)]
pub fn weigh_points<S: Simd>(simd: S, head: &PointWeights, map: &[Lanes], outputs: &mut [f32]) {
    let points = outputs.len();
    for (point, output) in outputs.iter_mut().enumerate() {
        let mut sum = f32x16::splat(simd, 0.0);
        for (group, weights) in head.weights.iter().enumerate() {
            let active = f32x16::from_slice(simd, &map[group * points + point]).max(0.0);
            sum = active.mul_add(f32x16::from_slice(simd, weights), sum);
        }
        *output = sum.reduce_sum() + head.bias;
    }
}

/// The sum of the points' expected owners, from −1 to 1, and the sum of their variances.
#[inline(always)]
fn count<S: Simd>(simd: S, logits: &[f32]) -> (f32, f32) {
    let (mut area, mut squares) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for chunk in logits.chunks(LANES) {
        let mut lanes = [0.0; LANES];
        lanes[..chunk.len()].copy_from_slice(chunk);
        // A Padé approximant of tanh, good to 0.002.
        let x = (f32x16::from_slice(simd, &lanes) * 0.5).max(-3.6).min(3.6);
        let square = x * x;
        let share =
            x * (square * (square + 105.0) + 945.0) / (square * (square * 15.0 + 420.0) + 945.0);
        (area, squares) = (area + share, share.mul_add(share, squares));
    }
    (area.reduce_sum(), logits.len() as f32 - squares.reduce_sum())
}
