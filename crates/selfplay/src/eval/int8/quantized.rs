//! A model's weights, laid out for the int8 path. Channels are padded with zeros to whole lanes.

use super::kernel::{LANES, Taps};
use super::rounding::round_balanced;
use crate::model::{Affine, Array, Graph, Layer, Map, Model};

pub type Lanes = [f32; LANES];

/// [`LANES`] output channels of a convolution, each with its own scale.
pub struct Filter {
    pub taps: Vec<Taps>,
    pub scale: Lanes,
    pub bias: Lanes,
}

/// A dense layer. These are too small to be worth quantising.
pub struct Linear {
    /// `[in][out]`.
    weights: Vec<f32>,
    bias: Vec<f32>,
}

/// One output of a point head.
pub struct PointWeights {
    pub weights: Vec<Lanes>,
    pub bias: f32,
}

/// The weight and the bias of one layer.
enum Prepared {
    Filters(Vec<Filter>),
    Linear(Linear),
    /// For the policy and the ownership. Only training reads the reply.
    Points([PointWeights; 2]),
}

pub struct Quantized {
    pub layers: Vec<Layer>,
    pub widths: Vec<usize>,
    /// By the place of the weight.
    prepared: Vec<Option<Prepared>>,
}

impl Quantized {
    pub fn of(model: &Model) -> Quantized {
        let Graph { layers, widths, parameters, .. } = model.graph();
        let planes = widths[Map::INPUT.0];
        assert!(planes % 12 == 0 || planes % 16 == 0, "the kernels cannot take {planes} planes");
        let prepared = parameters.iter().map(|_| None).collect();
        let mut net = Quantized { layers, widths, prepared };
        for layer in &net.layers {
            let pair = |Affine(at)| [&model.arrays[at], &model.arrays[at + 1]];
            let (affine, prepared) = match *layer {
                Layer::Convolution(affine, from, _) | Layer::Residual(affine, from, _) => {
                    (affine, Prepared::Filters(filters(pair(affine), net.padded_width(from))))
                }
                Layer::Dense(affine, _) => (affine, Prepared::Linear(Linear::of(pair(affine)))),
                Layer::PointHead(affine, _) => (affine, Prepared::Points(points(pair(affine)))),
                _ => continue,
            };
            net.prepared[affine.0] = Some(prepared);
        }
        net
    }

    /// The channels that a convolution reads from a map.
    pub fn padded_width(&self, map: Map) -> usize {
        self.widths[map.0].next_multiple_of(if map == Map::INPUT { 4 } else { LANES })
    }

    pub fn filters(&self, affine: Affine) -> &[Filter] {
        let Some(Prepared::Filters(filters)) = &self.prepared[affine.0] else { unreachable!() };
        filters
    }

    pub fn linear(&self, affine: Affine) -> &Linear {
        let Some(Prepared::Linear(linear)) = &self.prepared[affine.0] else { unreachable!() };
        linear
    }

    pub fn point_weights(&self, affine: Affine) -> &[PointWeights; 2] {
        let Some(Prepared::Points(points)) = &self.prepared[affine.0] else { unreachable!() };
        points
    }
}

fn points([weight, bias]: [&Array; 2]) -> [PointWeights; 2] {
    [0, 1].map(|output| {
        let weights = &weight.values[output * weight.shape[1]..][..weight.shape[1]];
        let weights = weights.chunks(LANES).map(padded).collect();
        PointWeights { weights, bias: bias.values[output] }
    })
}

fn padded(values: &[f32]) -> Lanes {
    std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0))
}

/// For a 3×3 or a 1×1 convolution, whose inputs are padded to `width`.
fn filters([weight, bias]: [&Array; 2], width: usize) -> Vec<Filter> {
    let (inputs, places) = (weight.shape[1], weight.shape[2..].iter().product::<usize>());
    let quads = width / 4;
    let filter = |(channels, bias): (&[f32], &[f32])| {
        let mut filter = Filter {
            taps: vec![Taps([0; 4 * LANES]); places * quads],
            scale: [0.0; LANES],
            bias: padded(bias),
        };
        for (lane, weights) in channels.chunks(places * inputs).enumerate() {
            let scale =
                weights.iter().fold(f32::MIN_POSITIVE, |most, weight| most.max(weight.abs()))
                    / 127.0;
            filter.scale[lane] = scale;
            let steps: Vec<f32> = weights.iter().map(|weight| weight / scale).collect();
            for (index, weight) in round_balanced(&steps, places).into_iter().enumerate() {
                let (input, place) = (index / places, index % places);
                filter.taps[place * quads + input / 4].0[4 * lane + input % 4] = weight;
            }
        }
        filter
    };
    weight
        .values
        .chunks(LANES * places * inputs)
        .zip(bias.values.chunks(LANES))
        .map(filter)
        .collect()
}

impl Linear {
    fn of([weight, bias]: [&Array; 2]) -> Linear {
        let (outputs, inputs) = (weight.shape[0], weight.shape[1]);
        let weights = (0..inputs * outputs)
            .map(|at| weight.values[at % outputs * inputs + at / outputs])
            .collect();
        Linear { weights, bias: bias.values.clone() }
    }

    #[inline(always)]
    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>) {
        output.clone_from(&self.bias);
        for (value, weights) in input.iter().zip(self.weights.chunks_exact(self.bias.len())) {
            for (sum, weight) in output.iter_mut().zip(weights) {
                *sum += value * weight;
            }
        }
    }
}
