//! Muon for the convolutions and Adam for the rest. It is written here because tch has no Muon, and
//! cannot save an optimiser.

use tch::{Device, Tensor};

use crate::net::Role;

const MOMENTUM: f64 = 0.9;
const ADAM_SECOND: f64 = 0.99;

/// One parameter, with all that training keeps about it.
pub struct Trained {
    pub role: Role,
    /// Whether each unit's step must sum to zero.
    pub is_centered: bool,
    /// Its share of the rate.
    pub pace: f64,
    pub value: Tensor,
    /// The moving average of `value`, which plays the games.
    pub average: Tensor,
    pub momentum: Tensor,
    /// Adam's mean square of the gradient; it stays zero under Muon.
    pub square: Tensor,
    pub ties: Option<Ties>,
}

/// The values of a parameter that move as one.
pub struct Ties {
    /// For each value, the first of its orbit, and one over the orbit's size.
    first: Tensor,
    share: Tensor,
}

impl Ties {
    /// None if every value is alone.
    pub fn new(orbits: &[usize], device: Device) -> Option<Ties> {
        let mut sizes = vec![0.0f32; orbits.len()];
        orbits.iter().for_each(|&first| sizes[first] += 1.0);
        let first: Vec<i64> = orbits.iter().map(|&first| first as i64).collect();
        let share: Vec<f32> = orbits.iter().map(|&first| 1.0 / sizes[first]).collect();
        sizes.contains(&0.0).then(|| Ties {
            first: Tensor::from_slice(&first).to_device(device),
            share: Tensor::from_slice(&share).to_device(device),
        })
    }

    /// Gives each value the mean of its orbit.
    fn level(&self, values: &Tensor) -> Tensor {
        let sums = self.share.zeros_like().index_add_(0, &self.first, &values.reshape(-1));
        (sums.index_select(0, &self.first) * &self.share).view_as(values)
    }
}

pub struct Update {
    /// From 1, since the optimiser started.
    pub step: u64,
    pub rate: f64,
    pub weight_decay: f64,
    pub average: f64,
}

impl Trained {
    /// Must run without gradient tracking.
    pub fn update(&mut self, gradient: &Tensor, update: &Update) {
        let levelled = self.ties.as_ref().map(|ties| ties.level(gradient));
        let gradient = &self.centered(levelled.as_ref().unwrap_or(gradient));
        let _ = self.momentum.lerp_(gradient, 1.0 - MOMENTUM);
        let direction = if self.role == Role::Convolution {
            let nesterov = gradient.lerp(&self.momentum, MOMENTUM).flatten(1, -1);
            // This gives each entry the size of a typical step of Adam's.
            let scale = 0.2 * (nesterov.size().into_iter().max().unwrap_or(1) as f64).sqrt();
            (orthogonalize(&nesterov) * scale).reshape_as(&self.value)
        } else {
            let _ = self.square.lerp_(&gradient.square(), 1.0 - ADAM_SECOND);
            let unbiased = |decay: f64| 1.0 - decay.powf(update.step as f64);
            let spread = (&self.square / unbiased(ADAM_SECOND)).sqrt() + 1e-8;
            &self.momentum * unbiased(MOMENTUM).recip() / spread
        };
        if self.role != Role::Bias {
            self.value *= 1.0 - update.rate * update.weight_decay;
        }
        self.value -= self.centered(&direction) * (update.rate * self.pace);
        // A young net changes fast, so its average reaches back only a twentieth of its steps.
        let kept = update.average.min(update.step as f64 / (update.step + 20) as f64);
        let _ = self.average.lerp_(&self.value, 1.0 - kept);
    }

    fn centered(&self, values: &Tensor) -> Tensor {
        match self.is_centered {
            true => values - values.mean_dim(&[1i64, 2, 3][..values.dim() - 1], true, None),
            false => values.shallow_clone(),
        }
    }
}

/// Brings every singular value near 1, by five Newton–Schulz steps (Jordan et al. 2024).
fn orthogonalize(matrix: &Tensor) -> Tensor {
    (0..5).fold(matrix / (matrix.norm() + 1e-12), |x, _| {
        let gram = x.matmul(&x.tr());
        (gram.matmul(&gram) * 2.0315 - gram * 4.775).matmul(&x) + x * 3.4445
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strong_and_weak_directions_come_out_alike() {
        let matrix = Tensor::from_slice2(&[[30.0f32, 0.0, 0.0], [0.0, 0.0, -1.0]]);
        let values = crate::net::to_array(&orthogonalize(&matrix)).values;
        assert!(
            (0.6..1.25).contains(&values[0]) && (0.6..1.25).contains(&-values[5]),
            "{values:?}"
        );
        assert_eq!(values[1..5], [0.0; 4]);
    }
}
