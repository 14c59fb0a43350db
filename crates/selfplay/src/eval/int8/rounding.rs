//! Rounds weights so that their errors cancel.
//!
//! Activations are never negative, and neighbouring points are alike. So what a unit feels of its
//! weights' errors is mostly their sum over each window, and over all of them. That error is the same
//! in every position, so no search averages it away.

/// Rounds one unit's weights, `[input][place]`, which must be within ±127. No weight moves by a whole
/// step, nor does the sum of any input's window, and the sum of all moves by at most half.
pub fn round_balanced(weights: &[f32], places: usize) -> Vec<i8> {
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
