//! A model's weights, laid out for the int8 path. Channels are padded with zeros to whole lanes.

use super::kernel::Taps;
use super::lanes::{LANES, Lanes};
use super::rounding::Rounding;
use crate::model::{Affine, Array, Graph, Layer, Map, Model, Parameter};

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
    /// For the policy, the ownership and the reply.
    Points([PointWeights; 3]),
}

pub struct Quantized {
    pub layers: Vec<Layer>,
    pub widths: Vec<usize>,
    /// By the place of the weight.
    prepared: Vec<Option<Prepared>>,
}

impl Quantized {
    pub fn of(model: &Model) -> Quantized {
        let graph = model.graph();
        let reorder = |(parameter, array): (&Parameter, &Array)| {
            let mut values = vec![0.0; array.values.len()];
            for (index, &value) in array.values.iter().enumerate() {
                values[parameter.channels_last(index)] = value;
            }
            values
        };
        let values = Vec::from_iter(graph.parameters.iter().zip(&model.arrays).map(reorder));
        Quantized::new(
            &graph,
            &Vec::from_iter(values.iter().map(Vec::as_slice)),
            Rounding::Balanced,
        )
    }

    /// `values` are those of each parameter, with its channels last.
    pub fn new(graph: &Graph, values: &[&[f32]], rounding: Rounding) -> Quantized {
        let planes = graph.widths[Map::INPUT.0];
        assert!(
            planes.is_multiple_of(12) || planes.is_multiple_of(16),
            "the kernels cannot take {planes} planes"
        );
        let prepared = values.iter().map(|_| None).collect();
        let mut net =
            Quantized { layers: graph.layers.clone(), widths: graph.widths.clone(), prepared };
        for layer in &net.layers {
            let pair = |Affine(at)| [values[at], values[at + 1]];
            let (affine, prepared) = match *layer {
                Layer::Convolution(affine, from, _) | Layer::Residual(affine, from, _) => {
                    let widths = [net.widths[from.0], net.padded_width(from)];
                    (affine, Prepared::Filters(filters(pair(affine), widths, rounding)))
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

    pub fn point_weights(&self, affine: Affine) -> &[PointWeights; 3] {
        let Some(Prepared::Points(points)) = &self.prepared[affine.0] else { unreachable!() };
        points
    }
}

fn points([weights, bias]: [&[f32]; 2]) -> [PointWeights; 3] {
    let inputs = weights.len() / bias.len();
    std::array::from_fn(|output| PointWeights {
        weights: weights[output * inputs..][..inputs].chunks(LANES).map(Lanes::padded).collect(),
        bias: bias[output],
    })
}

/// For a 3×3 or a 1×1 convolution, whose `inputs` are padded to `width`.
pub fn filters(
    [weights, bias]: [&[f32]; 2],
    [inputs, width]: [usize; 2],
    rounding: Rounding,
) -> Vec<Filter> {
    let fan_in = weights.len() / bias.len();
    let (places, mut steps) = (fan_in / inputs, vec![0; fan_in]);
    let mut padded = vec![[0; 4]; places * width / 4];
    let filter = |(channels, bias): (&[f32], &[f32])| {
        let (mut taps, mut scale) = (vec![Taps([0; 4 * LANES]); padded.len()], Lanes::default());
        for (lane, weights) in channels.chunks(fan_in).enumerate() {
            scale[lane] = rounding.apply(weights, places, &mut steps);
            for (to, from) in padded.as_flattened_mut().chunks_mut(width).zip(steps.chunks(inputs))
            {
                to[..inputs].copy_from_slice(from);
            }
            for (taps, quad) in taps.iter_mut().zip(&padded) {
                taps.0[4 * lane..][..4].copy_from_slice(quad);
            }
        }
        Filter { taps, scale, bias: Lanes::padded(bias) }
    };
    weights.chunks(LANES * fan_in).zip(bias.chunks(LANES)).map(filter).collect()
}

impl Linear {
    fn of([weights, bias]: [&[f32]; 2]) -> Linear {
        let inputs = weights.len() / bias.len();
        let column = |input| weights[input..].iter().step_by(inputs).copied();
        Linear { weights: (0..inputs).flat_map(column).collect(), bias: bias.into() }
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
