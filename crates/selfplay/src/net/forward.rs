//! The forward pass, for training and for inference alike.

use tch::{Device, Kind, Tensor};
use tianyuan_rules::Size;

use super::input::{KOMI_PLANES, UNIT};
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
}

/// What the lead that the ownership adds up to is worth, before the value head corrects it.
pub const WIN_PER_LEAD: f32 = 2.0;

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
    let mut trunk = apply(&input.permute([0, 3, 1, 2]));
    for block in 0..shape.blocks {
        let mut inner = apply(&trunk.relu());
        if Shape::is_pooled(block) {
            inner = &inner + apply(&pooled(&inner.relu())).unsqueeze(2).unsqueeze(3);
        }
        trunk = apply(&inner.relu_()) + trunk;
    }
    let trunk = by_point(&trunk.relu());
    let points = apply(&trunk).to_kind(Kind::Float);
    let ownership = points.select(2, 1);
    // Ownership has a target on every point, so it is learnt long before the value could be.
    let area = (ownership.detach() / 2.0).tanh().sum_dim_intlist(1, false, None);
    let counted = (area + komi) / f64::from(lead_unit(size));
    let features = apply(&trunk).relu_().mean_dim(1, false, None);
    let summary = Tensor::cat(&[features, counted.unsqueeze(1).to_kind(backend.kind)], 1);
    let hidden = apply(&summary).relu();
    let scalars = apply(&hidden).to_kind(Kind::Float);
    Outputs {
        policy: Tensor::cat(&[points.select(2, 0), scalars.narrow(1, 0, 1)], 1),
        ownership,
        reply: points.select(2, 2),
        win: scalars.select(1, 1) + &counted * f64::from(WIN_PER_LEAD),
        lead: scalars.select(1, 2) + counted,
    }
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
