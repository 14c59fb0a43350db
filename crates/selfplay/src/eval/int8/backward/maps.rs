//! The backward pass of the layers that work on whole maps in fp32. A *delta* is the gradient by a map.

use fearless_simd::{f32x16, mask32x16, prelude::*};

use crate::eval::int8::lanes::{LANES, Lanes};
use crate::eval::int8::pass::norm_gain;
use crate::eval::int8::quantized::PointWeights;

/// Notes which values a ReLU lets through.
#[inline(always)]
pub fn signs<S: Simd>(simd: S, map: &[Lanes], signs: &mut Vec<u16>) {
    signs.resize(map.len(), 0);
    for (signs, lanes) in signs.iter_mut().zip(map) {
        *signs = f32x16::from_slice(simd, lanes).simd_gt(0.0).to_bitmask() as u16;
    }
}

/// The values whose bit is set, and zeros.
#[inline(always)]
pub fn masked<S: Simd>(simd: S, signs: u16, values: f32x16<S>) -> f32x16<S> {
    mask32x16::from_bitmask(simd, signs.into()).select(values, f32x16::splat(simd, 0.0))
}

#[inline(always)]
pub fn keep_positive<S: Simd>(simd: S, signs: &[u16], delta: &mut [Lanes]) {
    for (lanes, &signs) in delta.iter_mut().zip(signs) {
        masked(simd, signs, f32x16::from_slice(simd, lanes)).store_slice(lanes);
    }
}

/// Shares the gradient by each channel's mean among its positive points.
#[inline(always)]
pub fn spread<S: Simd>(simd: S, vector: &[f32], signs: &[u16], points: usize, delta: &mut [Lanes]) {
    let groups = delta.chunks_exact_mut(points).zip(signs.chunks_exact(points));
    for (whole, (group, signs)) in vector.chunks(LANES).zip(groups) {
        let share = f32x16::from_slice(simd, &Lanes::padded(whole)) / points as f32;
        for (lanes, &signs) in group.iter_mut().zip(signs) {
            (f32x16::from_slice(simd, lanes) + masked(simd, signs, share)).store_slice(lanes);
        }
    }
}

/// Adds each channel's sum over the points.
#[inline(always)]
pub fn add_sums<S: Simd>(simd: S, delta: &[Lanes], points: usize, sums: &mut [f32]) {
    for (sums, group) in sums.chunks_mut(LANES).zip(delta.chunks_exact(points)) {
        let mut total = f32x16::splat(simd, 0.0);
        for lanes in group {
            total += f32x16::from_slice(simd, lanes);
        }
        sums.iter_mut().zip(total.to_array()).for_each(|(sum, total)| *sum += total);
    }
}

/// Takes a delta back through the scaling of `input` to a root mean square of `size`.
#[inline(always)]
pub fn denormalize<S: Simd>(
    simd: S,
    size: f32,
    values: usize,
    input: &[Lanes],
    delta: &mut [Lanes],
) {
    let (gain, zero) = (norm_gain(simd, size, values, input), f32x16::splat(simd, 0.0));
    let mut along = zero;
    for (delta, input) in delta.iter().zip(input) {
        let active = f32x16::from_slice(simd, input).max(0.0);
        along = active.mul_add(f32x16::from_slice(simd, delta), along);
    }
    let shrink = -along.reduce_sum() * gain.powi(3) / (size * size * values as f32);
    for (delta, input) in delta.iter_mut().zip(input) {
        let input = f32x16::from_slice(simd, input);
        let whole = input.mul_add(shrink, f32x16::from_slice(simd, delta) * gain);
        input.simd_gt(0.0).select(whole, zero).store_slice(delta);
    }
}

/// `outputs` are the gradients by each head's logits.
#[inline(always)]
pub fn point_head<S: Simd>(
    simd: S,
    heads: &[PointWeights; 3],
    outputs: [&[f32]; 3],
    input: &[Lanes],
    [by_weights, by_bias]: [&mut [Lanes]; 2],
    delta: &mut [Lanes],
) {
    let (points, zero) = (outputs[0].len(), f32x16::splat(simd, 0.0));
    let (groups, outputs) = (input.len() / points, outputs.map(|it| &it[..points]));
    for (group, (input, delta)) in input.chunks(points).zip(delta.chunks_mut(points)).enumerate() {
        let (mut sums, mut weights) = ([zero; 3], [zero; 3]);
        for (weights, head) in weights.iter_mut().zip(heads) {
            *weights = f32x16::from_slice(simd, &head.weights[group]);
        }
        for (point, (input, delta)) in input.iter().zip(delta).enumerate() {
            let (active, mut back) = (f32x16::from_slice(simd, input).max(0.0), zero);
            for head in 0..3 {
                sums[head] = active.mul_add(outputs[head][point], sums[head]);
                back = weights[head].mul_add(outputs[head][point], back);
            }
            let back = active.simd_gt(0.0).select(back, zero);
            (f32x16::from_slice(simd, delta) + back).store_slice(delta);
        }
        for (head, sum) in sums.into_iter().enumerate() {
            let total = &mut by_weights[head * groups + group];
            (f32x16::from_slice(simd, total) + sum).store_slice(total);
        }
    }
    for (total, outputs) in by_bias[0].iter_mut().zip(outputs) {
        *total += outputs.iter().sum::<f32>();
    }
}
