//! Each game's own start and komi, saving and restoring, and what the last step shows.

use std::sync::Arc;

use tianyuan_rules::{
    Batch, BatchConfig, BatchError, Buffers, Color, Game, Move, Planes, Points, Preset, Reset,
    Rules, sgf,
};

use super::Output;
use crate::diagram::size;

const PASS: u16 = 9;

fn waiting(games: usize, board: &str) -> (Batch, Output) {
    let mut config = BatchConfig::new(games, size(board), Rules::default());
    config.reset = Reset::Never;
    (Batch::new(config.clone()).unwrap(), Output::new(&config))
}

fn played(text: &str) -> Arc<Game> {
    Arc::new(sgf::read_one(text.as_bytes()).unwrap().replay().game)
}

#[test]
fn each_game_is_counted_with_its_own_komi_and_stays_as_it_ended() {
    let (mut batch, mut output) = waiting(3, "3");
    batch.set_komi(1, Points::from_halves(19));
    for actions in [[4, 4, 4], [PASS, PASS, 0], [PASS, PASS, PASS]] {
        batch.step(&actions, output.buffers()).unwrap();
    }
    assert_eq!(output.rewards, [1.0, -1.0, 0.0]);
    assert_eq!(output.ownership, [[1; 9], [1; 9], [0; 9]].concat());

    batch.step(&[4, 99, PASS], output.buffers()).unwrap();
    assert_eq!((output.rewards, output.terminated), (vec![1.0, -1.0, 1.0], vec![true; 3]));
    assert_eq!(output.ownership[18..], [-1, 0, 0, 0, 1, 0, 0, 0, 0]);
    assert_eq!(output.to_move, [1, 1, 0]);
}

#[test]
fn a_start_brings_its_ko_at_every_reset_and_the_cap_counts_from_it() {
    let mut config = BatchConfig::new(1, size("4x3"), Rules::default());
    config.max_moves = 1;
    let (mut output, mut batch) = (Output::new(&config), Batch::new(config).unwrap());
    let ko = played("(;SZ[4:3]AB[ba][ab][bc]AW[ca][bb][db][cc];B[cb])");
    batch.set_start(0, ko.clone()).unwrap();
    for _ in 0..2 {
        assert!(matches!(batch.step(&[5], output.buffers()), Err(BatchError::Illegal { .. })));
        batch.step(&[12], output.buffers()).unwrap();
        assert_eq!((output.truncated[0], output.to_move[0], output.legal[5]), (true, 1, 0));
        assert_eq!(batch.games()[0].position(), ko.position());
    }
}

#[test]
fn a_start_must_fit_the_batch_and_have_a_move_left() {
    let (mut batch, _) = waiting(1, "3");
    let other_rules = Arc::new(Game::new(size("3"), Preset::Japanese.rules()));
    for (start, error) in [
        (played("(;SZ[4])"), BatchError::OtherSize { found: size("4"), expected: size("3") }),
        (other_rules, BatchError::OtherRules { found: "japanese", expected: "chinese" }),
        (played("(;SZ[3];B[];W[])"), BatchError::StartIsOver),
    ] {
        assert_eq!(batch.set_start(0, start), Err(error));
    }
    assert!(waiting(1, "4").0.restore(0, &batch.save(0)).is_err());
}

#[test]
fn a_restored_or_copied_game_goes_on_exactly_as_the_first() {
    for moves in 0..20 {
        let ((mut batch, mut output), mut actions) = (waiting(3, "3"), [0; 3]);
        batch.seed(moves);
        batch.set_komi(0, Points::from_halves(-3));
        for _ in 0..moves {
            batch.sample_actions(&mut actions).unwrap();
            batch.step(&actions, Buffers::default()).unwrap();
        }
        batch.restore(1, &batch.save(0)).unwrap();
        batch.copy_game(0, 2);
        batch.copy_game(0, 0);
        batch.observe(output.buffers()).unwrap();
        for _ in 0..20 {
            assert_eq!(output.legal, output.legal[..10].repeat(3));
            assert_eq!(output.observations, output.observations[..17 * 9].repeat(3));
            assert_eq!(
                (&output.rewards, &output.truncated),
                (&vec![output.rewards[0]; 3], &vec![output.truncated[0]; 3])
            );
            batch.sample_actions(&mut actions).unwrap();
            batch.step(&[actions[0]; 3], output.buffers()).unwrap();
        }
        assert_eq!(batch.komi(2), Points::from_halves(-3));
    }
}

#[test]
fn floats_and_bits_say_what_the_bytes_do() {
    for planes in [Planes::AlphaGoZero, Planes::Tactical] {
        let mut config = BatchConfig::new(2, size("9"), Rules::default());
        config.planes = planes;
        let (mut output, mut batch, mut actions) =
            (Output::new(&config), Batch::new(config).unwrap(), [0; 2]);
        for _ in 0..60 {
            batch.sample_actions(&mut actions).unwrap();
            batch.step(&actions, output.buffers()).unwrap();
            for (at, &byte) in output.observations.iter().enumerate() {
                let bit = output.packed[at / 81 * 2 + at % 81 / 64] >> (at % 81 % 64) & 1;
                assert_eq!((output.floats[at], bit), (byte.into(), byte.into()));
            }
        }
    }
}

#[test]
fn the_record_of_a_game_replays_to_the_same_game() {
    let mut game = Game::clone(&played("(;SZ[3]AB[ab]AW[aa]PL[B];B[ba];W[cc])"));
    game.play(Color::Black, Move::Pass).unwrap();
    let again = game.record().replay().game;
    assert_eq!((again.position(), again.captured_by()), (game.position(), game.captured_by()));
    assert!(again.moves().eq(game.moves()));
    assert_eq!(game.record().start.rows(), ["W..", "B..", "..."]);
}
