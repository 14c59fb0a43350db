//! Runs a net's layers on one position, with 8-bit convolutions. The maps stay in fp32.

use fearless_simd::{f32x16, prelude::*};
use tianyuan_rules::Size;

use super::grid::Grid;
use super::kernel::LANES;
use super::quantized::{Lanes, PointWeights, Quantized};
use crate::features::{Inputs, TERMS};
use crate::model::{LEAST_POWER, LEAST_VARIANCE, Layer, Map, lead_unit};

/// The memory of a pass over one size of board, with maps of some widths.
pub struct Pass {
    size: Size,
    widths: Vec<usize>,
    /// Each is `[lanes of channels][point]`. The input has only its grid.
    maps: Vec<Vec<Lanes>>,
    grids: Vec<Grid>,
    sums: Vec<[i32; LANES]>,
    vector: Vec<f32>,
    spare: Vec<f32>,
}

impl Pass {
    pub fn new(size: Size, net: &Quantized) -> Pass {
        let map = |width: &usize| vec![[0.0; LANES]; width.div_ceil(LANES) * size.points()];
        let grid = |map| Grid::new(size, net.padded_width(Map(map)));
        Pass {
            size,
            widths: net.widths.clone(),
            maps: net.widths.iter().map(map).collect(),
            grids: (0..net.widths.len()).map(grid).collect(),
            sums: vec![[0; LANES]; size.points()],
            vector: Vec::new(),
            spare: Vec::new(),
        }
    }

    pub fn fits(&self, net: &Quantized) -> bool {
        self.widths == net.widths
    }

    /// Writes the row of outputs of the position at `index`.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        net: &Quantized,
        inputs: &Inputs,
        index: usize,
        row: &mut [f32],
    ) {
        let Pass { size, widths, maps, grids, sums, vector, spare } = self;
        let (points, values) = (size.points(), size.points() * widths[Map::INPUT.0]);
        grids[Map::INPUT.0].load(&inputs.planes[index * values..][..values]);
        let (logits, rest) = row.split_at_mut(points);
        let (scalars, ownership) = rest.split_at_mut(3);
        let (mut counted, mut variance) = (0.0, LEAST_VARIANCE);
        for layer in &net.layers {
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
                Layer::GlobalBias(map) => {
                    spare.clone_from(vector);
                    spare.resize(vector.len().next_multiple_of(LANES), 0.0);
                    add_bias(simd, spare, points, &mut maps[map.0]);
                }
                Layer::ChainSum(map, channels) => {
                    let heads = &inputs.chain_heads[index * points..][..points];
                    let scales = &inputs.chain_scales[index * points..][..points];
                    let groups = maps[map.0].chunks_exact_mut(points);
                    for (first, group) in (0..channels).step_by(LANES).zip(groups) {
                        sum_over_chains(simd, heads, scales, channels - first, group);
                    }
                }
                Layer::RmsNorm(map, size) => {
                    normalize(simd, size, widths[map.0] * points, &mut maps[map.0]);
                }
                Layer::PointHead(affine, map) => {
                    let [policy, owner] = net.point_weights(affine);
                    weigh_points(simd, policy, &maps[map.0], logits);
                    weigh_points(simd, owner, &maps[map.0], ownership);
                }
                Layer::CountLead => {
                    let (area, doubt) = count(simd, ownership);
                    counted = (area + inputs.komi[index]) / lead_unit(*size);
                    variance += doubt;
                    vector.push(counted);
                }
                Layer::ValueHead(correction) => {
                    let lead = correction * vector[2] + counted;
                    let win = vector[1] + lead * lead_unit(*size) / variance.sqrt();
                    scalars.copy_from_slice(&[vector[0], win, lead]);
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
fn add_bias<S: Simd>(simd: S, bias: &[f32], points: usize, map: &mut [Lanes]) {
    for (bias, group) in bias.chunks_exact(LANES).zip(map.chunks_exact_mut(points)) {
        let bias = f32x16::from_slice(simd, bias);
        for lanes in group {
            (f32x16::from_slice(simd, lanes) + bias).store_slice(lanes);
        }
    }
}

/// Gives the first channels of each stone their positive parts' sum over its chain.
#[inline(always)]
fn sum_over_chains<S: Simd>(
    simd: S,
    heads: &[i16],
    scales: &[f32],
    channels: usize,
    points: &mut [Lanes],
) {
    let chosen: Lanes = std::array::from_fn(|lane| f32::from(lane < channels));
    let chosen = f32x16::from_slice(simd, &chosen);
    // A chain's head comes before its other stones, so it can hold their sum.
    for (at, &head) in heads.iter().enumerate() {
        let own = f32x16::from_slice(simd, &points[at]).max(0.0);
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

/// `values` leaves out the padding, which is zero.
#[inline(always)]
fn normalize<S: Simd>(simd: S, size: f32, values: usize, map: &mut [Lanes]) {
    let mut power = f32x16::splat(simd, 0.0);
    for lanes in &*map {
        let active = f32x16::from_slice(simd, lanes).max(0.0);
        power = active.mul_add(active, power);
    }
    let gain = size / (power.reduce_sum() / values as f32 + LEAST_POWER).sqrt();
    for lanes in map {
        (f32x16::from_slice(simd, lanes) * gain).store_slice(lanes);
    }
}

#[inline(always)]
fn weigh_points<S: Simd>(simd: S, head: &PointWeights, map: &[Lanes], outputs: &mut [f32]) {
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
