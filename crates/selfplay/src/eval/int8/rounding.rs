//! Rounds weights to 8 bits.

/// How a unit's weights become whole steps.
#[derive(Clone, Copy)]
pub enum Rounding {
    /// So that their errors cancel. Activations are never negative, and neighbouring points are alike.
    /// So what a unit feels of its weights' errors is mostly their sum over each window, and over all
    /// of them. That error is the same in every position, so no search averages it away.
    Balanced,
    /// Each to the nearest step, of up to so many. It is quick, for weights that change at every step.
    #[cfg_attr(not(feature = "torch"), expect(dead_code))]
    Nearest(f32),
}

impl Rounding {
    /// Rounds one unit's weights, `[place][input]`, and returns what a step stands for.
    pub fn apply(self, weights: &[f32], places: usize, steps: &mut [i8]) -> f32 {
        // The order of these bits is that of the sizes, and integers vectorise.
        let most = weights.iter().map(|weight| weight.abs().to_bits() as i32).max().unwrap_or(0);
        let most = f32::from_bits(most as u32).max(1e-30);
        let Rounding::Nearest(most_steps) = self else {
            let (scale, inputs) = (most / 127.0, weights.len() / places);
            let order = (0..weights.len()).map(|at| at % places * inputs + at / places);
            let scaled = Vec::from_iter(order.clone().map(|at| weights[at] / scale));
            order.zip(round_balanced(&scaled, places)).for_each(|(at, step)| steps[at] = step);
            return scale;
        };
        // Adding this leaves the nearest whole number in the lowest bits.
        const SHIFT: f32 = (3 << 22) as f32;
        let per_unit = most_steps / most;
        for (step, weight) in steps.iter_mut().zip(weights) {
            *step = (weight * per_unit + SHIFT).to_bits() as i8;
        }
        most / most_steps
    }
}

/// Rounds one unit's weights, `[input][place]`, which must be within ±127. No weight moves by a whole
/// step, nor does the sum of any input's window, and the sum of all moves by at most half.
fn round_balanced(weights: &[f32], places: usize) -> Vec<i8> {
    let mut errors: Vec<f32> = weights.iter().map(|weight| weight.round() - weight).collect();
    errors.chunks_mut(places).for_each(|window| balance(window, 1));
    balance(&mut errors, places);
    weights.iter().zip(errors).map(|(weight, error)| (weight + error).round() as i8).collect()
}

/// While the errors add up to over half a step, rounds one the other way: the worst of the worst group.
fn balance(errors: &mut [f32], group: usize) {
    let total = errors.iter().sum::<f32>().round();
    let (sign, sum) = (total.signum(), |group: &[f32]| group.iter().sum::<f32>());
    for _ in 0..total.abs() as usize {
        let groups = errors.chunks_mut(group);
        let worst = groups.max_by(|a, b| (sign * sum(a)).total_cmp(&(sign * sum(b))));
        if let Some(error) =
            worst.into_iter().flatten().max_by(|a, b| (sign * **a).total_cmp(&(sign * **b)))
        {
            *error -= sign;
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn errors_cancel_in_each_window_and_over_all() {
        let mut rng = crate::Random::seed_from_u64(1);
        let random = (0..288).map(|_| rng.random_range(-127.0..=127.0)).collect();
        for weights in [random, vec![0.4; 288], vec![126.6; 288], vec![-126.4; 288]] {
            let rounded = round_balanced(&weights, 9);
            let errors: Vec<f32> =
                rounded.iter().zip(&weights).map(|(&it, weight)| f32::from(it) - weight).collect();
            for (group, most) in [(1, 1.0), (9, 1.0), (288, 0.51)] {
                assert!(
                    errors.chunks(group).all(|it| it.iter().sum::<f32>().abs() < most),
                    "{group}"
                );
            }
        }
    }
}
