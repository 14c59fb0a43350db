//! The exact reading of enclosed groups, on shapes from the books and against a slow model.

use std::collections::{HashMap, HashSet};

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tianyuan_rules::Color::{self, Black, White};
use tianyuan_rules::Fate::{self, Alive, Dead, Ko, Seki};
use tianyuan_rules::{Game, Move, Point, Position, Preset, Reading, Status};

use crate::diagram::{amount, diagram, point, points, position};

/// The rows stand in the top left corner of a board that is open beyond them.
fn corner(rows: &str) -> String {
    let rows = rows.lines().filter(|row| !row.trim().is_empty()).map(|row| row.replace(' ', ""));
    let rows = rows.chain(std::iter::repeat(String::new())).take(9);
    Vec::from_iter(rows.map(|row| format!("{row:.<9}"))).join("/")
}

fn read(preset: Preset, rows: &str, stone: &str) -> Option<Reading> {
    diagram(preset, &corner(rows)).read_life(&[point(stone)])[0]
}

#[track_caller]
fn assert_fates(rows: &str, stone: &str, defender_first: Fate, attacker_first: Fate) -> Reading {
    let reading = read(Preset::Chinese, rows, stone).expect("it is enclosed");
    assert_eq!((reading.defender_first, reading.attacker_first), (defender_first, attacker_first));
    reading
}

#[test]
fn the_bulky_five_has_one_vital_point() {
    let rows = "
        . . . O X
        . . O O X
        O O O X X
        X X X X .";
    let reading = assert_fates(rows, "A7", Alive, Dead);
    assert_eq!((reading.defence, reading.attack), (Some(point("B9")), Some(point("B9"))));
}

#[test]
fn four_in_a_row_lives_and_four_in_a_square_dies_whoever_starts() {
    let row = "
        . . . . O X
        O O O O O X
        X X X X X X";
    assert_eq!(assert_fates(row, "A8", Alive, Alive).attack, None);
    let square = "
        . . O X
        . . O X
        O O O X
        X X X X";
    assert_eq!(assert_fates(square, "A7", Dead, Dead).defence, None);
}

#[test]
fn the_rectangular_six_in_the_corner_depends_on_its_outside_liberties() {
    let with = |outside: &str| format!("...OX\n...OX\nOOOOX\n{outside}XXX\nXXX");
    assert_fates(&with("XX"), "A7", Alive, Dead);
    assert_fates(&with(".X"), "A7", Alive, Ko);
    assert_fates(&with(".."), "A7", Alive, Alive);
}

#[test]
fn three_stones_inside_five_in_a_row_are_seki() {
    let rows = "
        . X X X . O X
        O O O O O O X
        X X X X X X X";
    assert_fates(rows, "A8", Seki, Seki);
}

#[test]
fn an_even_capturing_race_goes_to_whoever_starts() {
    let rows = "
        X . O O X X . O
        X . O O X X . O
        X X X X O O O O";
    let reading = assert_fates(rows, "C9", Alive, Dead);
    assert!(points("G9 G8").contains(&reading.defence.unwrap()));
    assert!(points("B9 B8").contains(&reading.attack.unwrap()));
}

const BENT_FOUR: &str = "
    X X X . O X
    . O O O O X
    O O X X X X
    X X X . . .";

#[test]
fn bent_four_in_the_corner_is_dead_under_territory_rules_and_a_ko_under_others() {
    for preset in [Preset::Japanese, Preset::Korean] {
        let reading = read(preset, BENT_FOUR, "B8").unwrap();
        assert_eq!((reading.defender_first, reading.attacker_first), (Dead, Dead));
    }
    assert_fates(BENT_FOUR, "B8", Ko, Ko);
}

#[test]
fn the_stones_inside_bent_four_are_in_no_seki() {
    assert_eq!(read(Preset::Japanese, BENT_FOUR, "A9").unwrap().attacker_first, Alive);
    assert_fates(BENT_FOUR, "A9", Ko, Ko);
}

#[test]
fn bent_four_in_the_corner_is_counted_as_dead() {
    let rows = "
        X X X . O X . X O . O
        . O O O O X X X O O O
        O O X X X X . X O . O
        X X X . X X X X O O O";
    let count =
        diagram(Preset::Japanese, rows).count(amount(0.5), 0, &tianyuan_rules::Dead::Auto).unwrap();
    let dead = count.chains.iter().filter(|it| it.status == Status::Dead);
    assert_eq!(Vec::from_iter(dead.map(|it| it.chain.stones.len())), [7]);
    assert!(count.dead.contains(point("B3")) && count.is_settled());

    // By area, White could answer with a ko threat.
    let count =
        diagram(Preset::Chinese, rows).count(amount(0.5), 0, &tianyuan_rules::Dead::Auto).unwrap();
    assert!(count.dead.contains(point("B3")) && count.unsettled.contains(point("B3")));
}

#[test]
fn an_open_group_or_an_empty_point_has_no_reading() {
    assert_eq!(read(Preset::Chinese, ". . O X\nO O O", "A8"), None);
    assert_eq!(read(Preset::Chinese, ". . O X\nO O O", "A9"), None);
}

#[test]
fn a_chain_that_was_set_up_without_a_liberty_has_no_reading() {
    assert_eq!(read(Preset::Chinese, "O O X\nX X X", "A9"), None);
}

type State = (Position, Color, Option<Point>);

/// Whether Black captures the stone with no ko threats, by marking won states until no more are found.
fn is_captured(start: &Position, first: Color, stone: Point, room: &[Point]) -> bool {
    let (mut next, mut pending) =
        (HashMap::<State, Vec<State>>::new(), vec![(start.clone(), first, None)]);
    while let Some(state) = pending.pop() {
        let (board, mover, ko) = state.clone();
        if next.contains_key(&state) {
            continue;
        }
        let mut after = vec![(board.clone(), mover.opponent(), None)];
        for &at in room.iter().filter(|&&at| Some(at) != ko && board.get(stone).is_some()) {
            let mut game = Game::from_position(&board, mover, Preset::Japanese.rules());
            let Ok(effect) = game.play(mover, Move::Play(at)) else { continue };
            let chain = game.position().chain(at).unwrap();
            let is_ko =
                (effect.captured.len(), chain.stones.len(), chain.liberties.len()) == (1, 1, 1);
            after.push((game.position(), mover.opponent(), is_ko.then(|| effect.captured[0])));
        }
        pending.extend_from_slice(&after);
        next.insert(state, after);
    }
    let mut won: HashSet<_> = next.keys().filter(|state| state.0.get(stone).is_none()).collect();
    loop {
        let is_won = |(state, after): &(&State, &Vec<State>)| match state.1 {
            Black => after.iter().any(|it| won.contains(it)),
            White => after.iter().all(|it| won.contains(it)),
        };
        let found: Vec<_> = next.iter().filter(|it| !won.contains(it.0)).filter(is_won).collect();
        if found.is_empty() {
            return won.contains(&(start.clone(), first, None));
        }
        won.extend(found.into_iter().map(|it| it.0));
    }
}

#[test]
fn random_corners_agree_with_a_slow_model() {
    let (rng, room) = (&mut Xoshiro256PlusPlus::seed_from_u64(3), points("A9 B9 C9 D9 A8 B8"));
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..40 {
        let mut board = position(&corner("....OX\n..OOOX\nOOOXXX\nXXXX"));
        for &at in &room {
            board
                .set(
                    at,
                    [Some(Black), Some(Black), Some(White), None, None, None]
                        [rng.random_range(0..6)],
                )
                .unwrap();
        }
        if !board.without_liberties().is_empty() {
            continue;
        }
        let game = Game::from_position(&board, Black, Preset::Chinese.rules());
        let reading = game.read_life(&[point("A7")])[0].unwrap();
        for (first, fate) in [(White, reading.defender_first), (Black, reading.attacker_first)] {
            seen.insert(fate);
            if fate != Ko {
                assert_eq!(
                    is_captured(&board, first, point("A7"), &room),
                    fate == Dead,
                    "{first} first, {fate:?}\n{board}"
                );
            }
        }
    }
    assert!([Alive, Seki, Dead].iter().all(|fate| seen.contains(fate)), "{seen:?}");
}
