//! Activations in 8 bits, each layer's scaled by its own largest value, so there is nothing to calibrate.

use fearless_simd::{f32x16, i32x16, prelude::*};
use tianyuan_rules::Size;

use super::kernel::{MOST_ACTIVE, Padded, Quad, Sums, convolve_all};
use super::lanes::{LANES, Lanes};
use super::quantized::Filter;
use crate::features::UNIT;

/// Cells of border after the last row. Training reads several cells at once.
const SPARE_CELLS: usize = 12;

/// The input of a convolution: a cell for each point, inside a border. One cell of border lies between
/// the end of a row and the start of the next.
pub struct Grid {
    pub quads: Vec<Quad>,
    /// The quads of a cell, and of a row with its border.
    pub cell: usize,
    pub stride: usize,
    /// For each point, where the top left of its window starts.
    pub windows: Vec<usize>,
    /// What a 1 stands for.
    pub scale: f32,
}

impl Grid {
    pub fn new(size: Size, channels: usize, border: u8) -> Grid {
        let (width, cell) = (size.width(), channels / 4);
        let stride = (width + 1) * cell;
        let window = |point| point / width * stride + point % width * cell;
        Grid {
            quads: vec![[border; 4]; (size.height() + 2) * stride + SPARE_CELLS * cell],
            cell,
            stride,
            windows: (0..size.points()).map(window).collect(),
            scale: 1.0 / f32::from(UNIT),
        }
    }

    /// The quads from a window's start to its centre.
    #[inline(always)]
    pub fn centre(&self) -> usize {
        self.stride + self.cell
    }

    /// Takes the net's input, as `[row][column][plane]`.
    #[inline(always)]
    pub fn load(&mut self, planes: &[u8]) {
        let (row, centre) = (4 * (self.stride - self.cell), self.centre());
        let rows = self.quads[centre..].chunks_mut(self.stride);
        for (planes, quads) in planes.chunks_exact(row).zip(rows) {
            quads.as_flattened_mut()[..row].copy_from_slice(planes);
        }
    }

    /// Takes the positive part of some activations.
    #[inline(always)]
    pub fn quantize<S: Simd>(&mut self, simd: S, values: &[Lanes]) {
        // Several at once, since each maximum waits for the one before.
        let mut most = [f32x16::splat(simd, 1e-6); 3];
        let (triples, rest) = values.as_chunks::<3>();
        for triple in triples {
            for (most, lanes) in most.iter_mut().zip(triple) {
                *most = most.max(f32x16::from_slice(simd, lanes));
            }
        }
        for lanes in rest {
            most[0] = most[0].max(f32x16::from_slice(simd, lanes));
        }
        self.scale = most[0].max(most[1]).max(most[2]).reduce_max() / MOST_ACTIVE;
        let steps = 1.0 / self.scale;
        self.fill(
            simd,
            values,
            #[inline(always)]
            |value| value.max(0.0).mul_add(steps, 0.5),
        );
    }

    /// Takes the whole part of what `scale` makes of each value.
    #[inline(always)]
    pub fn fill<S: Simd>(
        &mut self,
        simd: S,
        values: &[Lanes],
        mut scale: impl FnMut(f32x16<S>) -> f32x16<S>,
    ) {
        let centre = self.centre();
        for (group, points) in values.chunks_exact(self.windows.len()).enumerate() {
            let quads = &mut self.quads[centre + group * LANES / 4..];
            for (lanes, &window) in points.iter().zip(&self.windows) {
                let rounded: i32x16<S> = scale(f32x16::from_slice(simd, lanes)).to_int();
                let bytes = rounded.to_array().map(|value| value as u8);
                quads[window..][..LANES / 4].as_flattened_mut().copy_from_slice(&bytes);
            }
        }
    }

    /// What the kernel is to read for this filter, which is 3×3 or 1×1.
    #[inline(always)]
    pub fn input_of(&self, filter: &Filter) -> Padded<'_> {
        let (start, rows) =
            if filter.taps.len() == self.cell { (self.centre(), 1) } else { (0, 3) };
        Padded { quads: &self.quads[start..], stride: self.stride, windows: &self.windows, rows }
    }

    /// Adds a convolution of this input to `output`, or else replaces that with it.
    #[inline(always)]
    pub fn convolve<S: Simd>(
        &self,
        simd: S,
        filters: &[Filter],
        sums: &mut Sums,
        adds: bool,
        output: &mut [Lanes],
    ) {
        let (input, points) = (self.input_of(&filters[0]), self.windows.len());
        convolve_all(
            simd.level(),
            input,
            filters,
            sums,
            #[inline(always)]
            |filter, start, sums| {
                let scale = f32x16::from_slice(simd, &filters[filter].scale) * self.scale;
                let bias = f32x16::from_slice(simd, &filters[filter].bias);
                for (lanes, sum) in output[filter * points + start..].iter_mut().zip(sums) {
                    let sum: f32x16<S> = i32x16::from_slice(simd, sum).to_float();
                    let base = if adds { f32x16::from_slice(simd, lanes) + bias } else { bias };
                    sum.mul_add(scale, base).store_slice(lanes);
                }
            },
        );
    }
}
