//! The forward pass, for training and for inference alike. `int8/pass.rs` and `net.py` mirror it.

use tch::{Device, Kind, Tensor};
use tianyuan_rules::Size;

use super::chains::{CHAIN_CHANNELS, Chains};
use super::input::UNIT;
use super::planes::KOMI_PLANES;
use super::{Array, Backend, PLANES, Shape};

/// All in fp32, and from the view of the side to move.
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
    /// `[batch, …, units]` inputs of the ReLUs that no skip connection passes.
    pub gates: Vec<Tensor>,
}

/// The size that the heads see the trunk at.
pub const HEAD_INPUT: f32 = 2.0;
/// Added to the trunk's mean square, so that a silent trunk is not divided by zero.
pub const LEAST_POWER: f64 = 1e-4;
/// Scales the value head's correction of the counted lead.
pub const CORRECTION: f32 = 0.3;
/// The variance of the lead where every point is settled, in squared points.
pub const LEAST_VARIANCE: f32 = 2.0;

/// The points that a lead of 1 stands for: 20 on 9×9.
pub fn lead_unit(size: Size) -> f32 {
    20.0 * (size.points() as f32 / 81.0).sqrt()
}

/// `parameters` are those of [`Shape::parameters`], in the backend's format. `planes` are
/// `[batch][row][column][plane]`, the layout in which convolutions run fastest.
pub fn forward(
    shape: Shape,
    parameters: &[Tensor],
    backend: Backend,
    size: Size,
    planes: &[u8],
) -> Outputs {
    let mut layers = parameters.chunks(2).map(|pair| (&pair[0], Some(&pair[1])));
    let mut apply = |input: &Tensor| match layers.next().expect("the shape lists every layer") {
        (weight, bias) if weight.dim() == 4 => input.conv2d(weight, bias, 1, 1, 1, 1),
        (weight, bias) => input.linear(weight, bias),
    };
    let by_point = |trunk: &Tensor| trunk.permute([0, 2, 3, 1]).flatten(1, 2);
    let pooled = |trunk: &Tensor| by_point(trunk).mean_dim(1, false, None);

    let input = Tensor::from_slice(planes).view([
        -1,
        size.height() as i64,
        size.width() as i64,
        PLANES.count() as i64,
    ]);
    let input = input.to_device(backend.device).to_kind(backend.kind);
    let [gets, gives] =
        KOMI_PLANES.map(|plane| input.select(3, plane as i64).select(2, 0).select(1, 0));
    let komi = (gets - gives).to_kind(Kind::Float) / 2.0;
    let input = input / f64::from(UNIT);
    let (mut chains, mut gates) = (Chains::default(), Vec::new());
    chains.find(size, planes);
    let first = Tensor::from_slice(&chains.first).to_device(backend.device);
    let scale = Tensor::from_slice(&chains.scale).to_device(backend.device).to_kind(backend.kind);

    let mut trunk = apply(&input.permute([0, 3, 1, 2]));
    for block in 0..shape.blocks {
        let mut inner = apply(&trunk.relu());
        if Shape::is_pooled(block) {
            inner = &inner + apply(&pooled(&inner.relu())).unsqueeze(2).unsqueeze(3);
        }
        gates.push(by_point(&inner));
        trunk = apply(&summed_over_chains(&inner.relu(), &first, &scale)) + trunk;
    }
    let trunk = by_point(&trunk.relu());
    let values = (size.points() * shape.channels) as f64;
    let power = trunk.norm_scalaropt_dim(2, &[1i64, 2][..], true).square() / values;
    let trunk = trunk * ((power + LEAST_POWER).rsqrt() * f64::from(HEAD_INPUT));
    let points = apply(&trunk).to_kind(Kind::Float);
    let ownership = points.select(2, 1);

    // Ownership has a target on every point, so it is learnt long before the value could be. It gives
    // the lead, and how far that may still move; the value head only corrects those.
    let shares = (ownership.detach() / 2.0).tanh();
    let total = |values: Tensor| values.sum_dim_intlist(1, false, None);
    let variance = total(1.0 - shares.square()) + f64::from(LEAST_VARIANCE);
    let counted = (total(shares) + komi) / f64::from(lead_unit(size));
    let features = apply(&trunk).relu_().mean_dim(1, false, None);
    let summary = Tensor::cat(&[features, counted.unsqueeze(1).to_kind(backend.kind)], 1);
    let hidden = apply(&summary);
    let scalars = apply(&hidden.relu()).to_kind(Kind::Float);
    let lead = scalars.select(1, 2) * f64::from(CORRECTION) + counted;
    gates.push(hidden);
    Outputs {
        policy: Tensor::cat(&[points.select(2, 0), scalars.narrow(1, 0, 1)], 1),
        ownership,
        reply: points.select(2, 2),
        win: scalars.select(1, 1) + &lead * f64::from(lead_unit(size)) * variance.rsqrt(),
        lead,
        gates,
    }
}

/// `first` and `scale` are those of [`Chains`].
fn summed_over_chains(active: &Tensor, first: &Tensor, scale: &Tensor) -> Tensor {
    let points = active.permute([0, 2, 3, 1]);
    let widths = [CHAIN_CHANNELS as i64, active.size()[1] - CHAIN_CHANNELS as i64];
    let parts = points.flatten(0, 2).split_with_sizes(widths, 1);
    let sums = parts[0].zeros_like().index_add_(0, first, &parts[0]);
    let summed = sums.index_select(0, first) * scale.unsqueeze(1);
    Tensor::cat(&[&summed, &parts[1]], 1).view_as(&points).permute([0, 3, 1, 2])
}

pub fn to_tensor(array: &Array, device: Device) -> Tensor {
    let shape: Vec<i64> = array.shape.iter().map(|&length| length as i64).collect();
    Tensor::from_slice(&array.values).view(shape.as_slice()).to_device(device)
}

pub fn to_array(tensor: &Tensor) -> Array {
    let mut values = vec![0.0; tensor.numel()];
    tensor.to_device(Device::Cpu).contiguous().copy_data(&mut values, tensor.numel());
    Array { shape: tensor.size().into_iter().map(|length| length as usize).collect(), values }
}
