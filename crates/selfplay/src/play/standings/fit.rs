//! Joint ratings by maximum likelihood (Bradley and Terry), and how sure a difference between them is.

use super::Pairing;

const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// Each side of a pairing is given so much of a win more, so that a clean sweep is not infinite.
const PRIOR_WINS: f64 = 0.25;
/// Student's t at 97.5%, from one degree of freedom up.
const T_QUANTILES: [f64; 10] = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23];

pub struct Fit {
    logits: Vec<f64>,
    /// It holds for differences between players only.
    covariance: Vec<Vec<f64>>,
}

impl Fit {
    /// By Newton's method. The pairings must connect all the players.
    pub fn of(players: usize, pairings: &[Pairing]) -> Fit {
        let mut fit = Fit { logits: vec![0.0; players], covariance: Vec::new() };
        for _ in 0..200 {
            // The ones fix the ratings' sum, which the games leave open.
            let (mut slope, mut information) =
                (vec![0.0; players], vec![vec![1.0; players]; players]);
            for &Pairing { players: [a, b], score } in pairings {
                let games = score.games as f64 + 2.0 * PRIOR_WINS;
                let expected = 1.0 / (1.0 + (fit.logits[b] - fit.logits[a]).exp());
                let excess = score.win_rate * score.games as f64 + PRIOR_WINS - games * expected;
                (slope[a], slope[b]) = (slope[a] + excess, slope[b] - excess);
                for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
                    information[row][column] += sign * games * expected * (1.0 - expected);
                }
            }
            fit.covariance = inverse(information);
            let steps = Vec::from_iter(fit.covariance.iter().map(|row| dot(row, &slope)));
            let longest = steps.iter().fold(0.0, |most, step| step.abs().max(most));
            fit.logits.iter_mut().zip(steps).for_each(|(it, step)| *it += step / longest.max(1.0));
            if longest < 1e-9 {
                break;
            }
        }
        fit
    }

    /// How much stronger the first players are than the second on average, in Elo, with its 95%
    /// interval. Where a side is several players, they are taken for seeds of one recipe, and their
    /// spread counts as in Welch's test.
    pub fn difference(&self, sides: [&[usize]; 2], counts_seeds: bool) -> (f64, [f64; 2]) {
        let weights = self.contrast(sides);
        let (mut variance, mut doubt) = (self.variance(&weights), 0.0);
        for seeds in
            sides.into_iter().filter(|it| counts_seeds && it.len() > 1 && sides[0] != sides[1])
        {
            let (count, (spread, by_luck)) = (seeds.len() as f64, self.spread(seeds));
            variance += (spread - by_luck).max(0.0) / count;
            doubt += (spread / count).powi(2) / (count - 1.0);
        }
        let freedom = if doubt > 0.0 { (variance.powi(2) / doubt).max(1.0) } else { f64::INFINITY };
        let quantile =
            T_QUANTILES.get(freedom as usize - 1).copied().unwrap_or(1.96 + 2.7 / freedom);
        let (mean, margin) = (dot(&weights, &self.logits), quantile * variance.max(0.0).sqrt());
        let elo = |logit: f64| (ELO_PER_LOGIT * logit).round() + 0.0;
        (elo(mean), [elo(mean - margin), elo(mean + margin)])
    }

    /// The standard deviation of some players' ratings, in Elo.
    pub fn deviation(&self, players: &[usize]) -> f64 {
        (ELO_PER_LOGIT * self.spread(players).0.sqrt()).round()
    }

    /// The variance of some players' ratings, and what the luck of the games alone would make it.
    fn spread(&self, players: &[usize]) -> (f64, f64) {
        let share = 1.0 / (players.len() - 1) as f64;
        players.iter().fold((0.0, 0.0), |(spread, by_luck), &player| {
            let weights = self.contrast([&[player], players]);
            let square = dot(&weights, &self.logits).powi(2);
            (spread + share * square, by_luck + share * self.variance(&weights))
        })
    }

    fn contrast(&self, sides: [&[usize]; 2]) -> Vec<f64> {
        let mut weights = vec![0.0; self.logits.len()];
        for (side, sign) in sides.into_iter().zip([1.0, -1.0]) {
            side.iter().for_each(|&player| weights[player] += sign / side.len() as f64);
        }
        weights
    }

    fn variance(&self, weights: &[f64]) -> f64 {
        self.covariance.iter().zip(weights).map(|(row, weight)| weight * dot(row, weights)).sum()
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// By Gauss-Jordan elimination in place. A positive definite matrix needs no pivoting.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for at in 0..matrix.len() {
        let mut pivot = std::mem::take(&mut matrix[at]);
        let scale = std::mem::replace(&mut pivot[at], 1.0);
        pivot.iter_mut().for_each(|value| *value /= scale);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[at]);
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        matrix[at] = pivot;
    }
    matrix
}
