//! Muon for the convolutions and Adam for the rest, on one flat vector: a step is a few dozen kernels,
//! however deep the net. It is written here because tch has no Muon, and cannot save an optimiser.

use tch::{Device, Tensor};

use crate::eval::torch::Layout;
use crate::model::{Parameter, Place, Role, orbits};

const MOMENTUM: f64 = 0.9;
const ADAM_SECOND: f64 = 0.99;
/// What a block adds to the trunk learns at this share of the rate, since its noise reaches the heads.
const BLOCK_END_RATE: f32 = 0.5;

/// The vector's values in groups, such as the tied ones or those of one unit.
struct Groups {
    /// For each value, its group's first value, and the share that it gets of the group's sum.
    firsts: Tensor,
    shares: Tensor,
}

impl Groups {
    /// `firsts` gives that for each value of a parameter, counted as in its file, or none to give
    /// them no share.
    fn new(
        layout: &Layout,
        device: Device,
        firsts: fn(&Parameter) -> Option<Vec<usize>>,
    ) -> Groups {
        let (mut all, mut sizes) = (Vec::new(), Vec::new());
        for parameter in layout.parameters() {
            let start = all.len();
            all.extend(start as i64..(start + parameter.count()) as i64);
            sizes.resize(all.len(), 0u32);
            for (index, first) in firsts(parameter).into_iter().flatten().enumerate() {
                let first = start + parameter.channels_last(first);
                all[start + parameter.channels_last(index)] = first as i64;
                sizes[first] += 1;
            }
        }
        let share = |&first: &i64| match sizes[first as usize] {
            0 => 0.0,
            size => 1.0 / size as f32,
        };
        let shares: Vec<f32> = all.iter().map(share).collect();
        Groups {
            firsts: Tensor::from_slice(&all).to_device(device),
            shares: Tensor::from_slice(&shares).to_device(device),
        }
    }

    /// Gives each value the mean of its group.
    fn means(&self, values: &Tensor) -> Tensor {
        let sums = values.zeros_like().index_add_(0, &self.firsts, values);
        sums.index_select(0, &self.firsts) * &self.shares
    }
}

pub struct Update {
    /// From 1, since the optimiser started.
    pub step: u64,
    pub rate: f64,
    pub weight_decay: f64,
    pub average: f64,
}

/// The weights, and all that training keeps about them, each in the order of a [`Layout`].
pub struct Optimizer {
    pub value: Tensor,
    /// The moving average of `value`, which plays the games.
    pub average: Tensor,
    pub momentum: Tensor,
    /// Adam's mean square of the gradient; it stays zero under Muon.
    pub square: Tensor,
    ties: Option<Groups>,
    /// Those whose steps must sum to zero.
    units: Groups,
    /// For each value, 1 if it decays, and its share of the rate.
    decays: Tensor,
    rates: Tensor,
    /// The convolutions of each shape, as `[count, outputs, fan-in]`. Adam takes what follows them.
    matrices: Vec<[i64; 3]>,
}

impl Optimizer {
    pub fn new(layout: &Layout, weights: &[f32], symmetric: bool, device: Device) -> Optimizer {
        let for_each_value = |of: fn(&Parameter) -> f32| {
            let values = layout.parameters().flat_map(|it| std::iter::repeat_n(of(it), it.count()));
            Tensor::from_slice(&values.collect::<Vec<_>>()).to_device(device)
        };
        let mut matrices: Vec<[i64; 3]> = Vec::new();
        for parameter in layout.parameters().filter(|it| it.role == Role::Convolution) {
            let shape = [parameter.shape[0] as i64, parameter.fan_in() as i64];
            match matrices.last_mut() {
                Some([count, last @ ..]) if *last == shape => *count += 1,
                _ => matrices.push([1, shape[0], shape[1]]),
            }
        }
        let unit_firsts = |it: &Parameter| {
            it.is_centered().then(|| (0..it.count()).map(|at| at - at % it.fan_in()).collect())
        };
        let value = Tensor::from_slice(weights).to_device(device);
        Optimizer {
            average: value.copy(),
            momentum: value.zeros_like(),
            square: value.zeros_like(),
            value: value.set_requires_grad(true),
            ties: symmetric.then(|| Groups::new(layout, device, |it| Some(orbits(it)))),
            units: Groups::new(layout, device, unit_firsts),
            decays: for_each_value(|it| f32::from(it.role != Role::Bias)),
            rates: for_each_value(
                |it| if it.place == Place::BlockEnd { BLOCK_END_RATE } else { 1.0 },
            ),
            matrices,
        }
    }

    pub fn update(&mut self, gradient: Tensor, update: &Update) {
        let _untracked = tch::no_grad_guard();
        let tied = self.ties.as_ref().map(|ties| ties.means(&gradient));
        let gradient = self.centered(tied.unwrap_or(gradient));
        let _ = self.momentum.lerp_(&gradient, 1.0 - MOMENTUM);

        let (nesterov, mut start) = (gradient.lerp(&self.momentum, MOMENTUM), 0);
        let mut parts = Vec::new();
        for &shape @ [count, outputs, fan_in] in &self.matrices {
            let matrices = nesterov.narrow(0, start, count * outputs * fan_in).view(shape);
            // This gives each entry the size of a typical step of Adam's.
            let scale = 0.2 * (outputs.max(fan_in) as f64).sqrt();
            parts.push((orthogonalize(&matrices) * scale).view(-1));
            start += count * outputs * fan_in;
        }
        let rest = |all: &Tensor| all.slice(0, start, None, 1);
        let square = rest(&self.square).lerp_(&rest(&gradient).square(), 1.0 - ADAM_SECOND);
        let unbiased = |decay: f64| 1.0 - decay.powf(update.step as f64);
        let spread = (square / unbiased(ADAM_SECOND)).sqrt() + 1e-8;
        parts.push(rest(&self.momentum) / unbiased(MOMENTUM) / spread);

        let direction = self.centered(Tensor::cat(&parts, 0)) * &self.rates;
        let change = direction + &self.value * &self.decays * update.weight_decay;
        self.value -= change * update.rate;
        // A young net changes fast, so its average reaches back only a twentieth of its steps.
        let kept = update.average.min(update.step as f64 / (update.step + 20) as f64);
        let _ = self.average.lerp_(&self.value, 1.0 - kept);
    }

    fn centered(&self, values: Tensor) -> Tensor {
        let means = self.units.means(&values);
        values - means
    }
}

/// Brings every singular value of each matrix near 1, by five Newton–Schulz steps (Jordan et al. 2024).
fn orthogonalize(matrices: &Tensor) -> Tensor {
    let norms = matrices.norm_scalaropt_dim(2, &[1i64, 2][..], true);
    (0..5).fold(matrices / (norms + 1e-12), |x, _| {
        let gram = x.bmm(&x.transpose(1, 2));
        x.baddbmm(&gram.baddbmm(&gram, &gram, -4.775, 2.0315), &x, 3.4445, 1.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::eval::torch::to_vec;

    #[test]
    fn strong_and_weak_directions_come_out_alike_in_each_matrix() {
        let matrix = Tensor::from_slice2(&[[30.0f32, 0.0, 0.0], [0.0, 0.0, -1.0]]);
        let both = to_vec(&orthogonalize(&Tensor::stack(&[&matrix * 1e-4, matrix], 0)));
        for values in both.chunks(6) {
            let is_near_one = |value| (0.6..1.25).contains(&value);
            assert!(is_near_one(values[0]) && is_near_one(-values[5]), "{values:?}");
            assert_eq!(values[1..5], [0.0; 4]);
        }
    }
}
