//! The forward pass, for training and for inference alike.

use tch::{Device, Kind, Tensor};
use tianyuan_rules::Size;

use super::{Array, Backend, PLANES, Shape};

/// All in fp32, and from the view of the side to move.
pub struct Outputs {
    /// `[batch, actions]` logits.
    pub policy: Tensor,
    /// `[batch, points]` logits of owning each point at the end.
    pub ownership: Tensor,
    /// `[batch]` logits of winning.
    pub win: Tensor,
    /// `[batch]` final leads, in units of [`lead_unit`].
    pub lead: Tensor,
}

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
    let mut trunk =
        apply(&input.to_device(backend.device).to_kind(backend.kind).permute([0, 3, 1, 2]));
    for block in 0..shape.blocks {
        let mut inner = apply(&trunk.relu());
        if Shape::is_pooled(block) {
            inner = &inner + apply(&pooled(&inner.relu())).unsqueeze(2).unsqueeze(3);
        }
        trunk = apply(&inner.relu_()) + trunk;
    }
    let trunk = trunk.relu();
    let points = apply(&by_point(&trunk)).to_kind(Kind::Float);
    let hidden = apply(&pooled(&trunk)).relu();
    let scalars = apply(&hidden).to_kind(Kind::Float);
    Outputs {
        policy: Tensor::cat(&[points.select(2, 0), scalars.narrow(1, 0, 1)], 1),
        ownership: points.select(2, 1),
        win: scalars.select(1, 1),
        lead: scalars.select(1, 2),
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
