//! The backward pass of a convolution, in 8 bits.
//!
//! A delta is scaled by its own largest value, and rounded up or down at random, so that it is right
//! on average. That adds far less noise than the choice of the batch does.

use fearless_simd::{f32x16, i32x16, prelude::*};
use tianyuan_rules::Size;

use super::correlate::{MOST_DELTA, correlate};
use super::maps::masked;
use crate::eval::int8::grid::Grid;
use crate::eval::int8::kernel::{Padded, Sums, convolve_all};
use crate::eval::int8::lanes::{LANES, Lanes};
use crate::eval::int8::quantized::{Filter, Quantized, filters};
use crate::eval::int8::rounding::Rounding;
use crate::model::Map;

/// The byte that stands for a delta of 0, since the kernel's input has no sign.
const ZERO: u8 = MOST_DELTA as u8 + 1;
/// 2³² over the golden ratio. Its multiples spread evenly.
const GOLDEN: u32 = 0x9e37_79b9;

/// The filters that take a delta back to a convolution's input. They are without bias, and have half
/// the usual range, as their input is never near 0.
pub fn transposed(weights: &[f32], inputs: usize, outputs: usize) -> Vec<Filter> {
    let (fan_in, mut turned) = (weights.len() / outputs, vec![0.0; weights.len()]);
    for (input, unit) in turned.chunks_exact_mut(weights.len() / inputs).enumerate() {
        for (place, row) in unit.chunks_exact_mut(outputs).rev().enumerate() {
            let column = weights.chunks_exact(fan_in).map(|unit| unit[place * inputs + input]);
            row.iter_mut().zip(column).for_each(|(to, from)| *to = from);
        }
    }
    let widths = [outputs, outputs.next_multiple_of(LANES)];
    filters([&turned, &vec![0.0; inputs]], widths, Rounding::Nearest(63.0))
}

/// The working memory for one size of board.
pub struct Convolver {
    pub seed: u32,
    /// The delta of each map.
    grids: Vec<Grid>,
    /// A window in which the delta is 0, and each filter's sums there.
    blank: Vec<[u8; 4]>,
    offsets: Vec<Lanes<i32>>,
    /// The operands of [`correlate`].
    inputs: Vec<Lanes<i32>>,
    deltas: Vec<Lanes<i32>>,
    runs: usize,
}

impl Convolver {
    pub fn new(size: Size, net: &Quantized) -> Convolver {
        let grid = |width: &usize| Grid::new(size, width.next_multiple_of(LANES), ZERO);
        let (grids, row) = (Vec::from_iter(net.widths.iter().map(grid)), size.width() + 1);
        let runs = (size.height() * row).div_ceil(4).next_multiple_of(2);
        let cell = grids.iter().map(|grid| grid.cell).max().unwrap_or(0);
        Convolver {
            seed: 0,
            blank: vec![[ZERO; 4]; 3 * cell],
            offsets: Vec::new(),
            inputs: vec![Lanes::default(); 4 * runs + 2 * row + 3],
            deltas: vec![Lanes::default(); runs * cell * 4 / LANES],
            runs,
            grids,
        }
    }

    /// Takes the delta of a convolution's output, and adds the gradient by its bias.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, map: Map, delta: &[Lanes], bias: &mut [Lanes]) {
        let (grid, mut most) = (&mut self.grids[map.0], f32x16::splat(simd, 1e-20));
        for (bias, group) in bias.iter_mut().zip(delta.chunks_exact(grid.windows.len())) {
            let mut sum = f32x16::from_slice(simd, bias);
            for lanes in group {
                let value = f32x16::from_slice(simd, lanes);
                (sum, most) = (sum + value, most.max(value.abs()));
            }
            sum.store_slice(bias);
        }
        // A little room, so that no rounding of the product passes the largest step.
        grid.scale = most.reduce_max() / (MOST_DELTA - 0.01);
        self.seed = (self.seed ^ self.seed >> 15).wrapping_mul(GOLDEN).wrapping_add(1);
        let (steps, seed) = (1.0 / grid.scale, self.seed);
        let mut chance =
            i32x16::from_fn(simd, |lane| seed.wrapping_mul(2 * lane as u32 + 1) as i32);
        grid.fill(
            simd,
            delta,
            #[inline(always)]
            |value| {
                chance += GOLDEN as i32;
                let noise: f32x16<S> = chance.to_float();
                value.mul_add(steps, noise.mul_add(0.5f32.powi(32), f32::from(ZERO) + 0.5))
            },
        );
    }

    /// Adds the gradient by the weights that made this map from `input`.
    #[inline(always)]
    pub fn add_by_weights<S: Simd>(&mut self, simd: S, map: Map, input: &Grid, sums: &mut [Lanes]) {
        let Convolver { grids, inputs, deltas, runs, .. } = self;
        let (delta, groups) = (&grids[map.0], (4 * input.cell).div_ceil(LANES));
        let deltas = &mut deltas[..*runs * delta.cell * 4 / LANES];
        for (group, runs) in deltas.chunks_exact_mut(*runs).enumerate() {
            let cells = delta.quads[delta.centre() + group * LANES / 4..].as_flattened();
            for (run, cells) in runs.iter_mut().zip(cells.chunks(16 * delta.cell)) {
                let mut four = i32x16::splat(simd, 0);
                for cell in (0..4).rev() {
                    four = four << 8 | widened(simd, &cells[4 * cell * delta.cell..]);
                }
                // This takes `ZERO` from each byte.
                ((four + 0x4040_4040) ^ 0x8080_8080_u32 as i32).store_slice(run);
            }
        }
        let (places, row) = (sums.len() / (4 * delta.cell * groups), input.stride / input.cell);
        let mut found = [[Lanes::default(); LANES]; 9];
        let (found, scale) = (&mut found[..places], delta.scale * input.scale);
        for group in 0..groups {
            let cells = input.quads[group * LANES / 4..].as_flattened();
            let mut four = i32x16::splat(simd, 0);
            for (cell, lanes) in inputs.iter_mut().enumerate().rev() {
                four = four << 8 | widened(simd, &cells[4 * cell * input.cell..]);
                four.store_slice(lanes);
            }
            let units = sums.chunks_exact_mut(LANES * places * groups);
            for (deltas, units) in deltas.chunks_exact(*runs).zip(units) {
                correlate(simd.level(), inputs, row, deltas, found);
                for (output, unit) in units.chunks_exact_mut(places * groups).enumerate() {
                    for (sums, found) in unit.chunks_exact_mut(groups).zip(&*found) {
                        let found: f32x16<S> = i32x16::from_slice(simd, &found[output]).to_float();
                        let sum = &mut sums[group];
                        found.mul_add(scale, f32x16::from_slice(simd, sum)).store_slice(sum);
                    }
                }
            }
        }
    }

    /// Adds to the delta of the input that made this map, where its sign let it through.
    #[inline(always)]
    pub fn add_by_input<S: Simd>(
        &mut self,
        simd: S,
        map: Map,
        filters: &[Filter],
        sums: &mut Sums,
        (signs, delta): (&[u16], &mut [Lanes]),
    ) {
        let (Some(first), grid) = (filters.first(), &self.grids[map.0]) else { return };
        let (input, offsets) = (grid.input_of(first), &mut self.offsets);
        // What `ZERO` adds is found by the same kernel, so it is right even if that saturates.
        let blank = Padded { quads: &self.blank, stride: 0, windows: &[0], ..input };
        offsets.clear();
        convolve_all(simd.level(), blank, filters, sums, |_, _, sums| offsets.push(sums[0]));
        convolve_all(
            simd.level(),
            input,
            filters,
            sums,
            #[inline(always)]
            |filter, start, sums| {
                let offset = i32x16::from_slice(simd, &offsets[filter]);
                let scale = f32x16::from_slice(simd, &filters[filter].scale) * grid.scale;
                let start = filter * grid.windows.len() + start;
                for ((lanes, sum), &signs) in
                    delta[start..].iter_mut().zip(sums).zip(&signs[start..])
                {
                    let sum: f32x16<S> = (i32x16::from_slice(simd, sum) - offset).to_float();
                    let before = f32x16::from_slice(simd, lanes);
                    masked(simd, signs, sum).mul_add(scale, before).store_slice(lanes);
                }
            },
        );
    }
}

/// The first sixteen bytes, one to a lane.
#[inline(always)]
fn widened<S: Simd>(simd: S, bytes: &[u8]) -> i32x16<S> {
    let bytes: &[u8; LANES] = bytes.first_chunk().expect("a grid has cells to spare");
    i32x16::from_slice(simd, &bytes.map(i32::from))
}
