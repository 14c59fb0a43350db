//! Runs a net's layers through tch, for training and for inference alike. Nothing here waits for the
//! device.

use tch::{Kind, Tensor};

use super::InputTensors;
use crate::features::UNIT;
use crate::model::{Affine, Graph, LEAST_POWER, LEAST_VARIANCE, Layer, Map, lead_unit};

/// All in fp32, and from the view of the side to move.
#[derive(Default)]
pub struct Outputs {
    /// `[batch, actions]` logits.
    pub policy: Tensor,
    /// `[batch, points]` logits of owning each point at the end.
    pub ownership: Tensor,
    /// `[batch, points]` logits of the opponent's reply. Only training uses them.
    pub reply: Tensor,
    /// `[batch]` logits of winning.
    pub win: Tensor,
    /// `[batch]` final leads, in units of [`lead_unit`].
    pub lead: Tensor,
    /// `[batch, …, units]`, one for each [`Layer::Watch`], in the format of the activations.
    pub watched: Vec<Tensor>,
}

/// Each is `[batch, row, column, channel]`, and whether it is known to have no negative value.
struct Maps(Vec<(Tensor, bool)>);

impl Maps {
    fn positive(&self, map: Map) -> Tensor {
        let (tensor, is_positive) = &self.0[map.0];
        if *is_positive { tensor.shallow_clone() } else { tensor.relu() }
    }
}

/// `parameters` are those of the graph, in the format that the activations are to have. The inputs are
/// on their device.
pub fn forward(graph: &Graph, parameters: &[Tensor], inputs: &InputTensors) -> Outputs {
    let (size, kind) = (inputs.size, parameters[0].kind());
    let (batch, points) = (inputs.komi.size()[0], size.points() as i64);
    let apply = |Affine(at), input: &Tensor| match (&parameters[at], Some(&parameters[at + 1])) {
        (weight, bias) if weight.dim() == 4 => {
            input.permute([0, 3, 1, 2]).conv2d(weight, bias, 1, 1, 1, 1).permute([0, 2, 3, 1])
        }
        (weight, bias) => input.linear(weight, bias),
    };
    let starts =
        Tensor::arange_start_step(0, batch * points, points, (Kind::Int64, inputs.komi.device()));
    let heads = (inputs.chain_heads.view([batch, points]) + starts.unsqueeze(1)).view(-1);
    let unit = f64::from(lead_unit(size));

    let mut maps = Maps(graph.widths.iter().map(|_| (Tensor::new(), false)).collect());
    let planes = inputs.planes.view([batch, size.height() as i64, size.width() as i64, -1]);
    maps.0[Map::INPUT.0] = (planes.to_kind(kind) / f64::from(UNIT), true);
    let (mut outputs, mut vector, mut count) = (Outputs::default(), Tensor::new(), None);
    for layer in &graph.layers {
        match *layer {
            Layer::Convolution(affine, from, to) => {
                maps.0[to.0] = (apply(affine, &maps.positive(from)), false);
            }
            Layer::Residual(affine, from, to) => {
                maps.0[to.0] = (apply(affine, &maps.positive(from)) + &maps.0[to.0].0, false);
            }
            Layer::ReadTerms => vector = inputs.terms.view([batch, -1]).to_kind(kind),
            Layer::GlobalPool(map) => {
                vector = maps.positive(map).flatten(1, 2).mean_dim(1, false, None);
            }
            Layer::Dense(affine, true) => vector = apply(affine, &vector.relu()),
            Layer::Dense(affine, false) => vector = apply(affine, &vector),
            Layer::GlobalBias(map) => {
                maps.0[map.0] = (&maps.0[map.0].0 + vector.view([batch, 1, 1, -1]), false);
            }
            Layer::ChainSum(map, channels) => {
                let active = maps.positive(map);
                maps.0[map.0] = (sum_over_chains(&active, channels, &heads, inputs), true);
            }
            Layer::RmsNorm(map, size) => {
                let active = maps.positive(map);
                // In fp16 the norm would overflow long before any one value does.
                let norm = active.norm_scalaropt_dim_dtype(2, &[1i64, 2, 3][..], true, Kind::Float);
                let values = (points * graph.widths[map.0] as i64) as f64;
                let power = norm.square() / values + f64::from(LEAST_POWER);
                maps.0[map.0] = (active * (power.rsqrt() * f64::from(size)).to_kind(kind), true);
            }
            Layer::PointHead(affine, map) => {
                let logits = apply(affine, &maps.positive(map).flatten(1, 2)).to_kind(Kind::Float);
                [outputs.policy, outputs.ownership, outputs.reply] =
                    [0, 1, 2].map(|output| logits.select(2, output));
            }
            Layer::CountLead => {
                let shares = (outputs.ownership.detach() / 2.0).tanh();
                let total = |values: &Tensor| values.sum_dim_intlist(1, false, None);
                let variance = total(&(1.0 - shares.square())) + f64::from(LEAST_VARIANCE);
                let counted = (total(&shares) + &inputs.komi) / unit;
                vector = Tensor::cat(&[vector, counted.unsqueeze(1).to_kind(kind)], 1);
                count = Some((counted, variance));
            }
            Layer::ValueHead(correction) => {
                let scalars = vector.to_kind(Kind::Float);
                outputs.policy = Tensor::cat(&[&outputs.policy, &scalars.narrow(1, 0, 1)], 1);
                let lead = scalars.select(1, 2) * f64::from(correction);
                outputs.lead = count.iter().fold(lead, |lead, (counted, _)| lead + counted);
                let deviations = count.as_ref().map(|it| &outputs.lead * unit * it.1.rsqrt());
                outputs.win = scalars.select(1, 1) + deviations.as_ref().unwrap_or(&outputs.lead);
            }
            Layer::Watch(Some(map)) => outputs.watched.push(maps.0[map.0].0.flatten(1, 2)),
            Layer::Watch(None) => outputs.watched.push(vector.shallow_clone()),
        }
    }
    outputs
}

/// `heads` count the points of the whole batch. The sums are in fp32, since half precision would lose
/// the later stones of a long chain.
fn sum_over_chains(
    active: &Tensor,
    channels: usize,
    heads: &Tensor,
    inputs: &InputTensors,
) -> Tensor {
    let widths = [channels as i64, active.size()[3] - channels as i64];
    let parts = active.flatten(0, 2).split_with_sizes(widths, 1);
    let chosen = parts[0].to_kind(Kind::Float);
    let sums = chosen.zeros_like().index_add_(0, heads, &chosen);
    let summed = sums.index_select(0, heads) * inputs.chain_scales.unsqueeze(1);
    Tensor::cat(&[&summed.to_kind(active.kind()), &parts[1]], 1).view_as(active)
}
