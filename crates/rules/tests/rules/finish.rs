//! Finishing a game that stops before the dame.

use tianyuan_rules::Color::{self, Black, White};
use tianyuan_rules::{Count, Dead, Finish, Game, Move, Point, Position, Preset, Symmetry, sgf};

use crate::diagram::{amount, diagram, play, point, position};

/// Once the dame at E1 is filled, F1 is in atari.
const CONNECTION: &str = "
    . X . X O O . O .
    X X X X O O O O O
    . . . X X X O . O
    . X . X . O . O O";

/// White's wall is of single stones, which the dame at F4 leaves short of liberties.
const LOOSE_WALL: &str = "
    . X . X X X X O . O
    X X X X X . O . O O
    . X . X X O . . . .
    X X X X X X O . . O
    . . . . . X X O O .";

fn counted(game: &Game, finish: Finish) -> Count {
    game.count_with(amount(0.5), 0, &Dead::Auto, finish).unwrap()
}

/// The points of territory that finishing costs each side.
fn costs(game: &Game) -> [usize; 2] {
    let [before, after] = [Finish::Never, Finish::Auto].map(|finish| counted(game, finish));
    Color::BOTH.map(|color| before.territory[color].len() - after.territory[color].len())
}

fn images(rows: &str) -> impl Iterator<Item = (Position, bool)> {
    let original = position(rows);
    let size = original.size();
    Symmetry::of(size).iter().flat_map(move |symmetry| {
        [false, true].map(|swaps| {
            let mut image = Position::new(size);
            for (index, at) in size.iter().enumerate() {
                let turned = size.iter().nth(symmetry.apply(size, index)).unwrap();
                image
                    .set(turned, original.get(at).map(|it| if swaps { it.opponent() } else { it }))
                    .unwrap();
            }
            (image, swaps)
        })
    })
}

#[test]
fn a_connection_that_the_last_dame_forces_costs_a_point_whoever_is_to_move() {
    let rows = "
        . X . X O O . O .
        X X X X O O O O O
        . . . X X X O . .
        . X . X . O . . O";
    for (image, swaps) in images(rows) {
        for first in Color::BOTH {
            let game = Game::from_position(&image, first, Preset::Japanese.rules());
            let count = counted(&game, Finish::Auto);
            let (defender, last) = *count.finishing_moves.last().unwrap();
            assert_eq!(defender, if swaps { Black } else { White }, "{first} first\n{image}");
            assert!(
                count.area[defender].contains(last) && !count.territory[defender].contains(last)
            );
            assert_eq!((count.finishing_moves.len(), count.territory[defender].len()), (2, 5));
        }
    }
}

#[test]
fn dame_that_force_nothing_cost_nothing() {
    let rows = "
        . X . X . O . O .
        X X X X . O O O O
        . . . X . O . . .";
    let game = diagram(Preset::Japanese, rows);
    let count = counted(&game, Finish::Auto);
    assert_eq!((costs(&game), count.finishing_moves.len()), ([0, 0], 3));
    assert!(count.is_settled());
}

#[test]
fn dead_stones_that_must_be_taken_off_in_play_cost_a_point_for_each_liberty() {
    // White's pair has only two dame for liberties, so it must capture Black's dead pair.
    let rows = "
        . X . . X . O X . O . O
        X X X X X . O X . O O O
        . X . . X X X O O O . O";
    let game = diagram(Preset::Japanese, rows);
    let count =
        |finish| game.count_with(amount(0.5), 0, &Dead::Chains(vec![point("H3")]), finish).unwrap();
    let (standing, finished) = (count(Finish::Never), count(Finish::Always));
    assert_eq!(standing.totals[White] - finished.totals[White], amount(2.0));
    assert_eq!((finished.dead, finished.prisoners[White]), (standing.dead, 2));
}

#[test]
fn the_last_ko_goes_to_the_side_that_holds_it() {
    let rows = "
        . X . X O . O . O
        X X X X X O O O O
        . X . X O O . O .";
    for first in Color::BOTH {
        let count = counted(
            &Game::from_position(&position(rows), first, Preset::Japanese.rules()),
            Finish::Auto,
        );
        assert_eq!(count.finishing_moves, [(White, point("F3"))]);
        assert!(count.dead.is_empty() && count.unsettled.contains(point("F3")));
    }
}

#[test]
fn the_liberties_of_a_seki_stay_open() {
    let rows = "
        . X X X . O X . X .
        O O O O O O X X X X
        X X X X X X X . . X";
    assert_eq!(counted(&diagram(Preset::Japanese, rows), Finish::Auto).finishing_moves, []);
}

#[test]
fn the_finishing_moves_are_legal_and_lead_to_the_same_count() {
    for rows in [CONNECTION, LOOSE_WALL] {
        let mut game = diagram(Preset::Japanese, rows);
        let count = counted(&game, Finish::Auto);
        assert!(!count.finishing_moves.is_empty());
        for &(color, at) in &count.finishing_moves {
            game.play_freely(color, Move::Play(at)).unwrap();
        }
        let left = count.dead.iter().filter(|&at| game.position().get(at).is_some()).collect();
        assert_eq!(game.count(amount(0.5), 0, &Dead::Chains(left)).unwrap().totals, count.totals);
    }
}

#[test]
fn a_game_is_counted_as_it_stands_once_its_players_have_said_that_nothing_is_left() {
    let open = diagram(Preset::Japanese, CONNECTION);
    let moves = |count: Count| -> Vec<(Color, Point)> { count.finishing_moves };
    assert_eq!(moves(counted(&open, Finish::Auto)), [(Black, point("E1")), (White, point("G1"))]);

    let mut passed = open.clone();
    play(&mut passed, "pass pass");
    assert_eq!(moves(counted(&passed, Finish::Auto)), []);
    assert_eq!(moves(counted(&passed, Finish::Always)).len(), 2);
    assert_eq!(moves(open.count(amount(0.5), 0, &Dead::Chains(vec![])).unwrap()), []);
    assert_eq!(moves(counted(&diagram(Preset::Chinese, CONNECTION), Finish::Auto)), []);

    let mut marked = open.record();
    marked.marked_territory[Black] = vec![point("A1")];
    let replay = sgf::read_text(&sgf::write(&marked)).unwrap().replay();
    assert_eq!(moves(replay.count(0, Some(&Dead::Auto), Finish::Auto).unwrap()), []);
}

#[test]
fn a_game_in_its_middle_is_called_unfinished_and_is_not_played_out() {
    let mut game = Game::new("9".parse().unwrap(), Preset::Japanese.rules());
    play(&mut game, "C3 G7 G3 C7 E5 E7 B5 H5 E3 D8 D4 F8");
    let count = counted(&game, Finish::Auto);
    assert!(count.is_unfinished && !count.is_settled() && count.finishing_moves.is_empty());
    assert!(!counted(&diagram(Preset::Japanese, CONNECTION), Finish::Auto).is_unfinished);
}
