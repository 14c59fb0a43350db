//! A position's komi, rules and board, as numbers for the whole board.

use tianyuan_rules::{Color, Counting, Game, Repetition};

use super::Inputs;
use crate::search::Scoring;

/// The numbers that a net is given for the rules and the board. All are 0 on 9×9 under Chinese rules
/// with a komi that ends in a half. `docs/runs.md` lists them.
pub const TERMS: usize = FLAGS + 1;
const FLAGS: usize = 9;

/// The half points that the side to move gets, with a bit for each flag above them.
pub(super) fn pack(game: &Game, scoring: Scoring) -> u64 {
    let (rules, is_white) = (game.rules(), game.to_move() == Color::White);
    let received = scoring.received_by(game.to_move()).halves();
    let can_tie = received % 2 == 0;
    let flags: [bool; FLAGS] = [
        scoring.charges_stones,
        rules.counting == Counting::Territory && !rules.territory_in_seki,
        rules.group_tax,
        rules.repetition == Repetition::Simple,
        rules.repetition == Repetition::Situational,
        rules.suicide,
        can_tie && !rules.black_wins_ties,
        can_tie && rules.black_wins_ties && !is_white,
        can_tie && rules.black_wins_ties && is_white,
    ];
    let flags = flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u64::from(flag));
    flags << 32 | u64::from(received as u32)
}

/// Adds one position's terms, and returns the half points that its side to move gets.
pub(super) fn unpack(packed: u64, inputs: &mut Inputs) -> i32 {
    let received = packed as u32 as i32;
    inputs.komi.push(received as f32 / 2.0);
    inputs.terms.extend((0..FLAGS).map(|flag| (packed >> (32 + flag) & 1) as f32));
    inputs.terms.push(((inputs.size.points() as f32).sqrt() - 9.0) / 10.0);
    received
}

#[cfg(test)]
mod tests {
    use tianyuan_rules::Points;

    use super::*;

    fn seen(size: &str, rules: &str, halves: i16) -> (f32, Vec<f32>) {
        let game = Game::new(size.parse().unwrap(), rules.parse().unwrap());
        let mut inputs = Inputs::new(game.size());
        unpack(pack(&game, Scoring::of(&game, Points::from_halves(halves), 0)), &mut inputs);
        (inputs.komi[0], inputs.terms)
    }

    #[test]
    fn the_usual_terms_are_all_zero_and_any_komi_is_kept() {
        assert_eq!(seen("9", "chinese", 601), (-300.5, vec![0.0; TERMS]));
        assert_eq!(seen("19", "japanese", 13).1, [1., 1., 0., 1., 0., 0., 0., 0., 0., 1.]);
        assert_eq!(seen("9", "ing", 16).1, [0., 0., 0., 0., 1., 1., 0., 1., 0., 0.]);
        assert_eq!(seen("9", "stone", 0).1, [0., 0., 1., 1., 0., 0., 1., 0., 0., 0.]);
    }
}
