//! The forward pass of one position, with 8-bit convolutions. The trunk stays in fp32.

use fearless_simd::{f32x16, prelude::*};
use tianyuan_rules::Size;

use super::grid::Grid;
use super::kernel::LANES;
use super::layers::{Lanes, Layers};
use crate::net::chains::{CHAIN_CHANNELS, Chains};
use crate::net::forward::{CORRECTION, HEAD_INPUT, LEAST_POWER, LEAST_VARIANCE};
use crate::net::planes::KOMI_PLANES;
use crate::net::shape::FEATURES;
use crate::net::{PLANES, lead_unit};

/// The memory of a pass over one size of board, with one width of net.
pub struct Pass {
    size: Size,
    /// Both `[lanes of channels][point]`.
    trunk: Vec<Lanes>,
    inner: Vec<Lanes>,
    chains: Chains,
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

impl Pass {
    pub fn new(size: Size, layers: &Layers) -> Pass {
        let (groups, points) = (layers.stem.len(), size.points());
        Pass {
            size,
            trunk: vec![[0.0; LANES]; groups * points],
            inner: vec![[0.0; LANES]; groups * points],
            chains: Chains::default(),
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
        self.planes.load(planes);
        self.chains.find(self.size, planes);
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
            sum_over_chains(simd, &self.chains, &mut self.inner[..points]);
            self.activations.quantize(simd, &self.inner);
            self.activations.add_convolved(simd, &block.second, &mut self.sums, &mut self.trunk);
        }
        let [gets, gives] = KOMI_PLANES.map(|plane| f32::from(planes[plane]));
        self.heads(simd, layers, (gets - gives) / 2.0);
    }

    #[inline(always)]
    fn heads<S: Simd>(&mut self, simd: S, layers: &Layers, komi: f32) {
        let points = self.size.points();
        let mut power = f32x16::splat(simd, 0.0);
        for lanes in &self.trunk {
            let active = f32x16::from_slice(simd, lanes).max(0.0);
            power = active.mul_add(active, power);
        }
        let power = power.reduce_sum() / (layers.channels * points) as f32;
        let gain = HEAD_INPUT / (power + LEAST_POWER as f32).sqrt();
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
                *output = gain * sum.reduce_sum() + bias;
            }
        }
        let shares = self.ownership.iter().map(|logit| quick_tanh(logit / 2.0));
        let (area, variance) = shares.fold((0.0, LEAST_VARIANCE), |(area, variance), share| {
            (area + share, variance + 1.0 - share * share)
        });
        let counted = (area + komi) / lead_unit(self.size);

        self.activations.quantize(simd, &self.trunk);
        self.activations.scale *= gain;
        self.features.fill([0.0; LANES]);
        self.activations.add_convolved(simd, &layers.features, &mut self.sums, &mut self.features);
        let mut summary = [[counted; LANES]; FEATURES / LANES + 1];
        mean_of_positive(simd, &self.features, &mut summary[..FEATURES / LANES]);
        layers.hidden.apply(summary.as_flattened(), &mut self.dense);
        self.dense.iter_mut().for_each(|value| *value = value.max(0.0));
        layers.scalars.apply(&self.dense, &mut self.scalars);
        self.scalars[2] = CORRECTION * self.scalars[2] + counted;
        self.scalars[1] += self.scalars[2] * lead_unit(self.size) / variance.sqrt();
    }
}

/// Gives the first channels of each stone their positive parts' sum over its chain.
#[inline(always)]
fn sum_over_chains<S: Simd>(simd: S, chains: &Chains, points: &mut [Lanes]) {
    let chosen: Lanes = std::array::from_fn(|lane| f32::from(lane < CHAIN_CHANNELS));
    let chosen = f32x16::from_slice(simd, &chosen);
    // A chain's first stone comes before the others, so it can hold their sum.
    for (at, &first) in chains.first.iter().enumerate() {
        let own = f32x16::from_slice(simd, &points[at]).max(0.0);
        own.store_slice(&mut points[at]);
        if first as usize != at {
            let sum = &mut points[first as usize];
            own.mul_add(chosen, f32x16::from_slice(simd, sum)).store_slice(sum);
        }
    }
    for (at, (&first, &scale)) in chains.first.iter().zip(&chains.scale).enumerate().rev() {
        let own = f32x16::from_slice(simd, &points[at]);
        let sum = f32x16::from_slice(simd, &points[first as usize]) * scale;
        (sum - own).mul_add(chosen, own).store_slice(&mut points[at]);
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
