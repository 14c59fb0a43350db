//! The estimate of dead stones, on shapes whose status every Go player knows.

use tianyuan_rules::{Color, Count, Dead, Game, Points, Position, Preset, Status, Symmetry};

use crate::diagram::{count, diagram, point, position};

fn estimate(position: &Position) -> Count {
    let game = Game::from_position(position, Color::Black, Preset::Japanese.rules());
    game.count(Points::ZERO, 0, &Dead::Auto).unwrap()
}

/// Checks the status of the chain through each stone, and whether the position is settled, in every
/// mirror image and with the colours either way round.
#[track_caller]
fn assert_judged(rows: &str, statuses: &[(&str, Status)], settled: bool) {
    let original = position(rows);
    let size = original.size();
    for symmetry in Symmetry::of(size) {
        let turned = |at| size.iter().nth(symmetry.apply(size, size.index(at).unwrap())).unwrap();
        for swap in [|color| color, Color::opponent] {
            let mut image = Position::new(size);
            for at in size.iter() {
                image.set(turned(at), original.get(at).map(swap)).unwrap();
            }
            let count = estimate(&image);
            for &(stone, status) in statuses {
                let stone = turned(point(stone));
                let verdict = count.chains.iter().find(|it| it.chain.stones.contains(stone));
                assert_eq!(verdict.unwrap().status, status, "{stone} in {image:?}");
            }
            assert_eq!(count.is_settled(), settled, "{} in {image:?}", count.unsettled);
        }
    }
}

#[test]
fn a_lone_invader_is_dead() {
    let rows = "
        . . . X O . .
        . O . X O . X
        X X . X O O .
        . X X X O . O
        . . . X O . .";
    let statuses = [("B4", Status::Dead), ("G4", Status::Dead), ("D1", Status::Alive)];
    assert_judged(rows, &statuses, true);
}

#[test]
fn four_in_a_row_lives() {
    let rows = "
        . . . . O X . . .
        O O O O O X . . .
        X X X X X X . . .
        . . . . . . . . .";
    assert_judged(rows, &[("A3", Status::Alive), ("A2", Status::Alive)], true);
}

#[test]
fn three_in_a_row_with_the_middle_taken_is_dead() {
    let rows = "
        . X . O X . . . .
        O O O O X . . . .
        X X X X X . . . .
        . . . . . . . . .";
    assert_judged(rows, &[("A3", Status::Dead), ("B4", Status::Alive)], true);
}

#[test]
fn a_bulky_five_with_its_vital_point_taken_is_dead() {
    let rows = "
        . X . O X . X . .
        . . O O X . X . .
        O O O X X X X . .
        X X X X . . . . .";
    assert_judged(rows, &[("A2", Status::Dead)], true);
}

#[test]
fn a_square_four_is_dead_as_it_stands() {
    let rows = "
        . . O X . X . .
        . . O X . X . .
        O O O X X X . .
        X X X X . . . .";
    assert_judged(rows, &[("A2", Status::Dead)], true);
}

#[test]
fn one_eye_and_a_false_one_is_dead() {
    let rows = "
        . O . O X . . . .
        O O O X X . . . .
        X X X X . . . . .
        . . . . . . . . .";
    assert_judged(rows, &[("A3", Status::Dead), ("D4", Status::Dead)], true);
}

#[test]
fn three_stones_inside_five_in_a_row_are_seki() {
    let rows = "
        . X X X . O X . .
        O O O O O O X . .
        X X X X X X X . .
        . . . . . . . . .";
    let statuses = [("B4", Status::Seki), ("A3", Status::Seki), ("A2", Status::Alive)];
    assert_judged(rows, &statuses, true);
}

#[test]
fn an_eye_each_and_a_shared_liberty_are_seki() {
    let rows = "
        . X . O . O X . .
        X X X O O O X . .
        O O O X X X X . .
        . . O O X . . . .
        O O . O X . . . .
        . O . O X . . . .";
    let statuses = [("B6", Status::Seki), ("D6", Status::Seki), ("A4", Status::Alive)];
    assert_judged(rows, &statuses, true);
}

#[test]
fn three_in_a_row_with_the_middle_open_is_not_settled() {
    let rows = "
        . . . O X . . . .
        O O O O X . . . .
        X X X X X . . . .
        . . . . . . . . .";
    assert_judged(rows, &[], false);
    assert!(estimate(&position(rows)).unsettled.contains(point("A3")));
}

#[test]
fn an_open_border_is_not_settled_but_dame_are() {
    let closed = "
        . . . X . O . . .
        . . . X . O . . .
        . . . X O O . . .
        . . . X O . . . .";
    assert_judged(closed, &[("D4", Status::Alive), ("F4", Status::Alive)], true);

    let game = diagram(Preset::Japanese, &closed.replacen('X', ".", 1));
    let open = count(&game, "");
    assert!(open.unsettled.contains(point("A1")) && !open.unsettled.contains(point("J1")));
}

#[test]
fn a_game_that_has_hardly_begun_is_not_settled() {
    for rows in [".....\n.....\n.....\n.....", "...../..X../...../....."] {
        assert!(!estimate(&position(rows)).is_settled(), "{rows}");
    }
}

#[test]
fn only_a_proof_gives_full_confidence() {
    let count = estimate(&position(
        "
        . X . X O . O . . . .
        X X X X O . O X . O .
        . O X O O . O . . O .",
    ));
    let confidence = |stone| {
        count.chains.iter().find(|it| it.chain.stones.contains(point(stone))).unwrap().confidence
    };
    assert_eq!(count.dead.to_string(), "H2 B1");
    assert_eq!([confidence("A2"), confidence("B1")], [1.0, 1.0]);
    assert!((0.6..1.0).contains(&confidence("H2")) && (0.6..1.0).contains(&confidence("E2")));
}

#[test]
fn under_tromp_taylor_nothing_is_dead_unless_the_caller_insists() {
    let game = diagram(Preset::TrompTaylor, ". X . X .\nX X X X O");
    assert!(game.count(Points::ZERO, 0, &Dead::Auto).unwrap().dead.is_empty());
    let insisted = count(&game, "E1");
    assert_eq!((insisted.dead.len(), insisted.warnings.len()), (1, 1));
}
