//! Plays what a record leaves out: the last small ko, the dame, and the protective moves (*teire*)
//! that filling them forces.
//!
//! Which stones live is known beforehand, and stays so. What is left is who must protect, and how often.

mod dame;
mod endgame;
mod eyes;
mod ko;
mod search;
mod spare;
mod threats;

use crate::board::{Bits, Board, Wide};
use crate::game::with_state;
use crate::life::Verdict;
use crate::{ByColor, Color, Game, Point, Position, Status};
use endgame::Endgame;
use threats::Threats;

/// With points still to be had in so many places, a game is far from its end.
const MANY_PLACES: usize = 4;

/// Whether a count first plays the moves that a record leaves out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// Under territory rules, unless the players have said that nothing is left: by two closing
    /// passes, by territory marks, or by giving the dead stones. A game that is far from its end is
    /// not finished either.
    #[default]
    Auto,
    /// Under any rules, and whatever the players have said.
    Always,
    /// The board is counted as it stands.
    Never,
}

/// The board that is counted.
pub(super) struct Finished {
    pub position: Position,
    pub dead: Wide,
    pub moves: Vec<(Color, Point)>,
    pub captured_by: ByColor<usize>,
    pub unsettled: Wide,
}

impl Finished {
    pub fn as_it_stands(position: Position, life: &Verdict) -> Finished {
        let (moves, captured_by) = Default::default();
        Finished {
            position,
            dead: life.dead,
            moves,
            captured_by,
            unsettled: life.doubtful | life.open,
        }
    }

    /// A stone that was taken for dead only because it stands in a ko may turn out to live.
    pub fn played_out(game: &Game, life: &mut Verdict) -> Finished {
        let mut end =
            with_state!(&game.state, state => Finisher::run(&state.board, game.to_move(), life));
        for chain in &mut life.chains {
            if chain.status == Status::Dead && !chain.chain.stones.bits.meets(life.dead) {
                (chain.status, chain.confidence) = (Status::Alive, 0.5);
            }
        }
        end.unsettled |= life.doubtful | Verdict::given(&end.position, end.dead).open;
        end
    }
}

struct Finisher<const W: usize> {
    now: Endgame<W>,
    threats: Threats<W>,
    moves: Vec<(Color, usize)>,
    /// Where the players may have finished it otherwise. The kinds of doubt are those that often go
    /// with a wrong result in professional records.
    doubts: Bits<W>,
}

impl<const W: usize> Finisher<W> {
    fn run(board: &Board<W>, to_move: Color, life: &mut Verdict) -> Finished {
        let (now, size) = (Endgame::new(*board, life.dead.resize()), board.grid.size);
        let seki = life.stones_in(Status::Seki).resize();
        let mut finisher = Finisher {
            threats: Threats::new(&now, seki),
            now,
            moves: Vec::new(),
            doubts: Bits::EMPTY,
        };
        let mut to_move = finisher.settle_kos(to_move);
        let (start, kos) = (finisher.now, std::mem::take(&mut finisher.moves));
        life.dead = start.dead.resize();

        for color in [to_move.opponent(), to_move] {
            finisher.dismiss_deep_threats(color);
            let before = finisher.moves.len();
            finisher.protect_everywhere(color, true);
            if color == to_move && finisher.moves.len() > before {
                to_move = to_move.opponent();
            }
        }
        life.is_unfinished |= finisher.fill_dame(to_move) >= MANY_PLACES;
        for color in Color::BOTH {
            finisher.protect_everywhere(color, false);
            finisher.protect_eye_spaces(color);
        }
        finisher.spare_moves(&start);

        let Finisher { now, moves, doubts, .. } = finisher;
        let moves = [kos, moves].concat();
        let captured_by = ByColor::from_fn(|color: Color| {
            let played = moves.iter().filter(|(mover, _)| *mover != color).count();
            board.stones[color.opponent()].len() + played - now.board.stones[color.opponent()].len()
        });
        let unfilled = now.neutral() - board.grid.flood(seki, now.neutral());
        Finished {
            position: Position::of(size, now.board.stones),
            dead: now.dead.resize(),
            moves: moves.into_iter().map(|(color, point)| (color, size.point(point))).collect(),
            captured_by,
            unsettled: (doubts | unfilled).resize(),
        }
    }

    fn play(&mut self, color: Color, point: usize) {
        self.now.play(color, point);
        self.moves.push((color, point));
    }

    fn chains_of(&self, color: Color) -> Vec<Bits<W>> {
        self.now.board.chains(self.now.living()[color]).collect()
    }

    /// Both players have left these alone, and are more often right than the reading is.
    fn dismiss_deep_threats(&mut self, color: Color) {
        for chain in self.chains_of(color) {
            while let Some(threat) = self.threats.against(&self.now, color, chain)
                && (threat.order > 1 || threat.order > 0 && threat.is_ko)
                && !chain.is_within(self.threats.given_up)
            {
                let prey = (threat.prey & self.now.board.occupied()) - self.threats.given_up;
                self.threats.given_up |= if prey.is_empty() { chain } else { prey };
                self.doubts.insert(threat.first);
            }
        }
    }

    fn protect_everywhere(&mut self, color: Color, is_surprise: bool) {
        for chain in self.chains_of(color) {
            let Some(threat) = self.threats.against(&self.now, color, chain) else { continue };
            let play = self
                .threats
                .answers(&self.now, color, chain)
                .into_iter()
                .flatten()
                .next()
                .unwrap_or_default();
            self.doubts
                .insert_if(is_surprise || play.is_empty() || threat.order != 1, threat.first);
            if play.is_empty() {
                self.threats.given_up |= chain;
            }
            play.into_iter().for_each(|point| self.play(color, point));
        }
    }
}
