//! The forward pass of one position, with 8-bit convolutions. Each convolution's input is scaled by
//! its own largest value, so there is nothing to calibrate; the trunk stays in fp32.

use fearless_simd::{f32x16, i32x16, prelude::*};
use tianyuan_rules::Size;

use super::kernel::{LANES, MOST_ACTIVE, Padded, Quad, convolve};
use super::layers::{Filter, Lanes, Layers};
use crate::net::forward::WIN_PER_LEAD;
use crate::net::input::{KOMI_PLANES, UNIT};
use crate::net::shape::FEATURES;
use crate::net::{PLANES, lead_unit};

/// The memory of a pass over one size of board, with one width of net.
pub struct Pass {
    size: Size,
    /// Both `[lanes of channels][point]`.
    trunk: Vec<Lanes>,
    inner: Vec<Lanes>,
    planes: Grid,
    activations: Grid,
    sums: Vec<[i32; LANES]>,
    pooled: Vec<Lanes>,
    dense: Vec<f32>,
    features: Vec<Lanes>,
    /// The outputs: each point's logit; those of the pass, of winning, and the lead; and the ownership.
    pub logits: Vec<f32>,
    pub scalars: Vec<f32>,
    pub ownership: Vec<f32>,
}

/// The input of a convolution.
struct Grid {
    quads: Vec<Quad>,
    stride: usize,
    windows: Vec<usize>,
    /// From a window's start to its centre.
    centre: usize,
    /// What a 1 stands for.
    scale: f32,
}

impl Grid {
    fn new(size: Size, channels: usize) -> Grid {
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

    /// Takes the positive part of some activations.
    #[inline(always)]
    fn quantize<S: Simd>(&mut self, simd: S, values: &[Lanes]) {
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

    /// Adds a convolution of this input to `output`.
    #[inline(always)]
    fn add_convolved<S: Simd>(
        &self,
        simd: S,
        filters: &[Filter],
        sums: &mut [[i32; LANES]],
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
                sum.mul_add(scale, f32x16::from_slice(simd, lanes) + bias).store_slice(lanes);
            }
        }
    }
}

impl Pass {
    pub fn new(size: Size, layers: &Layers) -> Pass {
        let (groups, points) = (layers.stem.len(), size.points());
        Pass {
            size,
            trunk: vec![[0.0; LANES]; groups * points],
            inner: vec![[0.0; LANES]; groups * points],
            planes: Grid::new(size, PLANES.count()),
            activations: Grid::new(size, groups * LANES),
            sums: vec![[0; LANES]; points],
            pooled: vec![[0.0; LANES]; groups],
            dense: Vec::new(),
            logits: vec![0.0; points],
            scalars: Vec::new(),
            ownership: vec![0.0; points],
            features: vec![[0.0; LANES]; FEATURES / LANES * points],
        }
    }

    pub fn fits(&self, size: Size, layers: &Layers) -> bool {
        self.size == size && self.pooled.len() == layers.stem.len()
    }

    /// `planes` are `[row][column][plane]`.
    #[inline(always)]
    pub fn run<S: Simd>(&mut self, simd: S, layers: &Layers, planes: &[u8]) {
        let points = self.size.points();
        for (planes, &window) in
            planes.as_chunks::<{ PLANES.count() }>().0.iter().zip(&self.planes.windows)
        {
            self.planes.quads[self.planes.centre + window..][..PLANES.count() / 4]
                .as_flattened_mut()
                .copy_from_slice(planes);
        }
        self.trunk.fill([0.0; LANES]);
        self.planes.add_convolved(simd, &layers.stem, &mut self.sums, &mut self.trunk);
        for block in &layers.blocks {
            self.activations.quantize(simd, &self.trunk);
            self.inner.fill([0.0; LANES]);
            self.activations.add_convolved(simd, &block.first, &mut self.sums, &mut self.inner);
            if let Some(pool) = &block.pool {
                mean_of_positive(simd, &self.inner, &mut self.pooled);
                pool.apply(self.pooled.as_flattened(), &mut self.dense);
                self.dense.resize(self.pooled.len() * LANES, 0.0);
                for (bias, group) in
                    self.dense.chunks_exact(LANES).zip(self.inner.chunks_exact_mut(points))
                {
                    let bias = f32x16::from_slice(simd, bias);
                    for lanes in group {
                        (f32x16::from_slice(simd, lanes) + bias).store_slice(lanes);
                    }
                }
            }
            self.activations.quantize(simd, &self.inner);
            self.activations.add_convolved(simd, &block.second, &mut self.sums, &mut self.trunk);
        }
        let [gets, gives] = KOMI_PLANES.map(|plane| f32::from(planes[plane]));
        self.heads(simd, layers, (gets - gives) / 2.0);
    }

    #[inline(always)]
    fn heads<S: Simd>(&mut self, simd: S, layers: &Layers, komi: f32) {
        let points = self.size.points();
        for ((weights, bias), outputs) in
            layers.points.iter().zip([&mut self.logits, &mut self.ownership])
        {
            for (point, output) in outputs.iter_mut().enumerate() {
                let mut sum = f32x16::splat(simd, 0.0);
                for (group, weights) in weights.iter().enumerate() {
                    let active =
                        f32x16::from_slice(simd, &self.trunk[group * points + point]).max(0.0);
                    sum = active.mul_add(f32x16::from_slice(simd, weights), sum);
                }
                *output = sum.reduce_sum() + bias;
            }
        }
        let area: f32 = self.ownership.iter().map(|logit| quick_tanh(logit / 2.0)).sum();
        let counted = (area + komi) / lead_unit(self.size);

        self.activations.quantize(simd, &self.trunk);
        self.features.fill([0.0; LANES]);
        self.activations.add_convolved(simd, &layers.features, &mut self.sums, &mut self.features);
        let mut summary = [[counted; LANES]; FEATURES / LANES + 1];
        mean_of_positive(simd, &self.features, &mut summary[..FEATURES / LANES]);
        layers.hidden.apply(summary.as_flattened(), &mut self.dense);
        self.dense.iter_mut().for_each(|value| *value = value.max(0.0));
        layers.scalars.apply(&self.dense, &mut self.scalars);
        self.scalars[1] += WIN_PER_LEAD * counted;
        self.scalars[2] += counted;
    }
}

/// A Padé approximant, good to 0.002.
#[inline(always)]
fn quick_tanh(x: f32) -> f32 {
    let x = x.clamp(-3.6, 3.6);
    let square = x * x;
    x * (945.0 + square * (105.0 + square)) / (945.0 + square * (420.0 + 15.0 * square))
}

#[inline(always)]
fn mean_of_positive<S: Simd>(simd: S, values: &[Lanes], means: &mut [Lanes]) {
    let points = values.len() / means.len();
    for (mean, group) in means.iter_mut().zip(values.chunks_exact(points)) {
        let mut sum = f32x16::splat(simd, 0.0);
        for lanes in group {
            sum += f32x16::from_slice(simd, lanes).max(0.0);
        }
        (sum / points as f32).store_slice(mean);
    }
}
