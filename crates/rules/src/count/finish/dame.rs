//! Fills the dame, cluster by cluster.

use super::Finisher;
use super::endgame::Endgame;
use super::search::{Play, Search, Turn};
use crate::Color;
use crate::board::Bits;

/// The most that the first move in a cluster can gain and still be put down to a misreading.
const SMALL_GAIN: i32 = 3;

impl<const W: usize> Finisher<W> {
    /// The clusters in which it matters who starts come first. Returns how many those are.
    pub(super) fn fill_dame(&mut self, mut mover: Color) -> usize {
        let mut clusters = Vec::new();
        for cluster in self.now.clusters() {
            let mut search = Search::new(&mut self.threats, cluster);
            let gain: i32 =
                Color::BOTH.into_iter().map(|first| search.value(&self.now, first)).sum();
            if gain != 0 || search.was_cut_short {
                self.doubts |= cluster & self.now.board.empty();
            }
            clusters.push((gain, cluster));
        }
        clusters.sort_by_key(|&(gain, _)| -gain);
        for &(gain, cluster) in &clusters {
            let first = mover;
            for (turn, play) in self.best_line(cluster, first, gain) {
                let threat = turn.last.and_then(|last| {
                    self.threats.against(&self.now, turn.mover, self.now.changed_by(last))
                });
                if let Some(threat) = threat.filter(|threat| play.is_empty() || threat.order > 1) {
                    self.doubts.insert(threat.first);
                }
                for point in play {
                    self.play(turn.mover, point);
                    mover = turn.mover.opponent();
                }
            }
            if gain > 0 {
                mover = first.opponent();
            }
        }
        clusters.iter().filter(|&&(gain, _)| gain > 0).count()
    }

    /// A record stops where its players see no point left. So a small gain that the side to move could
    /// still make is not given to it, unless it comes from forcing a protective move.
    fn best_line(&mut self, cluster: Bits<W>, mover: Color, gain: i32) -> Vec<(Turn, Play)> {
        let mut search = Search::new(&mut self.threats, cluster);
        let own = search.line(&self.now, mover);
        if gain == 0 || gain > SMALL_GAIN {
            return own;
        }
        let other = search.line(&self.now, mover.opponent());
        if protective_moves(self.now, &other) >= protective_moves(self.now, &own) {
            other
        } else {
            own
        }
    }
}

fn protective_moves<const W: usize>(mut endgame: Endgame<W>, line: &[(Turn, Play)]) -> usize {
    let mut count = 0;
    for (turn, play) in line {
        let neutral = endgame.neutral();
        count += play.iter().filter(|&&point| !neutral.contains(point)).count();
        endgame = endgame.after_all(turn.mover, play);
    }
    count
}
