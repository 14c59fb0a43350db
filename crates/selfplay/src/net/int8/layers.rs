//! A model's layers, laid out for the int8 path. Channels are padded with zeros to whole lanes.

use super::kernel::{LANES, Taps};
use super::rounding::round_balanced;
use crate::net::{Array, Model, Shape};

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

pub struct Block {
    pub first: Vec<Filter>,
    pub pool: Option<Linear>,
    pub second: Vec<Filter>,
}

pub struct Layers {
    pub channels: usize,
    pub stem: Vec<Filter>,
    pub blocks: Vec<Block>,
    /// The weights and the bias of a point's policy logit, and of its ownership.
    pub points: [(Vec<Lanes>, f32); 2],
    pub features: Vec<Filter>,
    pub hidden: Linear,
    pub scalars: Linear,
}

impl Layers {
    pub fn of(model: &Model) -> Layers {
        let mut layers = model.arrays.as_chunks::<2>().0.iter();
        let mut next = || layers.next().expect("the shape lists every layer");
        let stem = filters(next(), 4);
        let block = |block| Block {
            first: filters(next(), LANES),
            pool: Shape::is_pooled(block).then(|| Linear::of(next())),
            second: filters(next(), LANES),
        };
        let blocks = (0..model.shape.blocks).map(block).collect();
        let [weight, bias] = next();
        let points = [0, 1].map(|output| {
            let weights = &weight.values[output * model.shape.channels..][..model.shape.channels];
            (weights.chunks(LANES).map(padded).collect(), bias.values[output])
        });
        let features = filters(next(), LANES);
        let (hidden, scalars) = (Linear::of(next()), Linear::of(next()));
        Layers { channels: model.shape.channels, stem, blocks, points, features, hidden, scalars }
    }
}

fn padded(values: &[f32]) -> Lanes {
    std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0))
}

/// For a 3×3 or a 1×1 convolution, whose inputs are padded to a multiple of `padding`.
fn filters([weight, bias]: &[Array; 2], padding: usize) -> Vec<Filter> {
    let (inputs, places) = (weight.shape[1], weight.shape[2..].iter().product::<usize>());
    let quads = inputs.next_multiple_of(padding) / 4;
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
    fn of([weight, bias]: &[Array; 2]) -> Linear {
        let (outputs, inputs) = (weight.shape[0], weight.shape[1]);
        let weights = (0..inputs * outputs)
            .map(|at| weight.values[at % outputs * inputs + at / outputs])
            .collect();
        Linear { weights, bias: bias.values.clone() }
    }

    /// `input` may be longer than the layer is wide.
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
