//! Activations in 8 bits, each layer's scaled by its own largest value, so there is nothing to calibrate.

use fearless_simd::{f32x16, i32x16, prelude::*};
use tianyuan_rules::Size;

use super::kernel::{LANES, MOST_ACTIVE, Padded, Quad, convolve};
use super::quantized::{Filter, Lanes};
use crate::features::UNIT;

/// The input of a convolution.
pub struct Grid {
    quads: Vec<Quad>,
    stride: usize,
    windows: Vec<usize>,
    /// From a window's start to its centre.
    centre: usize,
    /// What a 1 stands for.
    scale: f32,
}

impl Grid {
    pub fn new(size: Size, channels: usize) -> Grid {
        let (width, quads) = (size.width(), channels / 4);
        let stride = (width + 2) * quads;
        let windows = (0..size.points())
            .map(|point| point / width * stride + point % width * quads)
            .collect();
        Grid {
            quads: vec![[0; 4]; (size.height() + 2) * stride],
            stride,
            windows,
            centre: stride + quads,
            scale: 1.0 / f32::from(UNIT),
        }
    }

    /// Takes the net's input, as `[row][column][plane]`.
    #[inline(always)]
    pub fn load(&mut self, planes: &[u8]) {
        let row = 4 * (self.stride - 2 * (self.centre - self.stride));
        let rows = self.quads[self.centre..].chunks_mut(self.stride);
        for (planes, quads) in planes.chunks_exact(row).zip(rows) {
            quads.as_flattened_mut()[..row].copy_from_slice(planes);
        }
    }

    /// Takes the positive part of some activations.
    #[inline(always)]
    pub fn quantize<S: Simd>(&mut self, simd: S, values: &[Lanes]) {
        let zero = f32x16::splat(simd, 0.0);
        let mut most = f32x16::splat(simd, 1e-6);
        for lanes in values {
            most = most.max(f32x16::from_slice(simd, lanes));
        }
        self.scale = most.reduce_max() / MOST_ACTIVE;
        let steps = 1.0 / self.scale;
        for (group, points) in values.chunks_exact(self.windows.len()).enumerate() {
            let quads = &mut self.quads[self.centre + group * LANES / 4..];
            for (lanes, &window) in points.iter().zip(&self.windows) {
                let rounded: i32x16<S> =
                    f32x16::from_slice(simd, lanes).max(zero).mul_add(steps, 0.5).to_int();
                let bytes = rounded.to_array().map(|value| value as u8);
                quads[window..][..LANES / 4].as_flattened_mut().copy_from_slice(&bytes);
            }
        }
    }

    /// Adds a convolution of this input to `output`, or else replaces that with it.
    #[inline(always)]
    pub fn convolve<S: Simd>(
        &self,
        simd: S,
        filters: &[Filter],
        sums: &mut [[i32; LANES]],
        adds: bool,
        output: &mut [Lanes],
    ) {
        let is_one_by_one = filters[0].taps.len() == self.centre - self.stride;
        let (start, rows) = if is_one_by_one { (self.centre, 1) } else { (0, 3) };
        let input = Padded {
            quads: &self.quads[start..],
            stride: self.stride,
            windows: &self.windows,
            rows,
        };
        for (filter, points) in filters.iter().zip(output.chunks_exact_mut(sums.len())) {
            convolve(simd.level(), input, &filter.taps, sums);
            let (scale, bias) = (
                f32x16::from_slice(simd, &filter.scale) * self.scale,
                f32x16::from_slice(simd, &filter.bias),
            );
            for (lanes, sum) in points.iter_mut().zip(&*sums) {
                let sum: f32x16<S> = i32x16::from_slice(simd, sum).to_float();
                let base = if adds { f32x16::from_slice(simd, lanes) + bias } else { bias };
                sum.mul_add(scale, base).store_slice(lanes);
            }
        }
    }
}
