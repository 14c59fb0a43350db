//! A match's score, as a win rate and an Elo difference.

use serde::Serialize;

/// The normal quantile of a 95% interval.
const Z: f64 = 1.96;

/// One player's score against another.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rating {
    /// All that were played.
    pub games: usize,
    /// Those that it won.
    pub wins: usize,
    /// Those that it lost.
    pub losses: usize,
    /// The rest.
    pub draws: usize,
    /// A draw counts as half a win.
    pub win_rate: f64,
    /// How much stronger it is.
    pub elo: f64,
    /// Wilson's 95% interval.
    pub elo_interval: [f64; 2],
}

impl Rating {
    /// Each result says whether it won, unless the game was a draw.
    pub fn of_results(results: &[Option<bool>]) -> Rating {
        let count = |result| results.iter().filter(|&&found| found == result).count();
        Rating::of(count(Some(true)), count(Some(false)), count(None))
    }

    /// That of so many games of each kind.
    pub fn of(wins: usize, losses: usize, draws: usize) -> Rating {
        let games = wins + losses + draws;
        let (n, win_rate) = (games as f64, (2 * wins + draws) as f64 / (2 * games) as f64);
        let centre = win_rate + Z * Z / (2.0 * n);
        let spread = Z * (win_rate * (1.0 - win_rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        // A clean sweep would be infinite: it is rated as if a quarter of a game had been lost.
        let elo = |rate: f64| {
            let rate = rate.clamp(0.25 / n, 1.0 - 0.25 / n);
            (400.0 * (rate / (1.0 - rate)).log10()).round()
        };
        let elo_interval =
            [centre - spread, centre + spread].map(|bound| elo(bound / (1.0 + Z * Z / n)));
        Rating { games, wins, losses, draws, win_rate, elo: elo(win_rate), elo_interval }
    }
}

#[cfg(test)]
mod tests {
    use super::Rating;

    #[test]
    fn three_wins_in_four_are_191_elo() {
        // Wilson's interval for 30 of 40 is 59.8% to 85.8%.
        let rating = Rating::of(29, 9, 2);
        assert_eq!(
            (rating.win_rate, rating.elo, rating.elo_interval),
            (0.75, 191.0, [69.0, 313.0])
        );
    }
}
