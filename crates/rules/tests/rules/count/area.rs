//! Area counts: komi, compensation, the group tax, ties and the sum in stones.

use tianyuan_rules::Color::{Black, White};
use tianyuan_rules::Preset::{
    Aga, Chinese, ChineseTournament, Ing, Japanese, Korean, NewZealand, Stone, TrompTaylor,
};
use tianyuan_rules::{ByColor, Count, Dead, Game, Outcome, Position, Preset, Size};

use super::{SEKI, WALLS};
use crate::diagram::{amount, count, diagram, points};

fn count_walls(preset: Preset, komi: f64, handicap: usize) -> Count {
    diagram(preset, WALLS).count(amount(komi), handicap, &Dead::Chains(points("B3"))).unwrap()
}

#[test]
fn one_board_under_every_preset() {
    for (preset, dead, result) in [
        (Chinese, "B3", "W+3.5"),
        (ChineseTournament, "B3", "W+3.5"),
        (Japanese, "B3", "W+1.5"),
        (Korean, "B3", "W+1.5"),
        (Aga, "B3", "W+3.5"),
        (NewZealand, "B3", "W+3"),
        (TrompTaylor, "", "W+16.5"),
        (Ing, "B3", "W+4"),
        (Stone, "B3", "B+4"),
    ] {
        assert_eq!(count(&diagram(preset, WALLS), dead).outcome.to_string(), result, "{preset:?}");
    }
}

#[test]
fn area_is_living_stones_and_the_points_that_only_they_surround() {
    let counted = count_walls(Chinese, 7.5, 0);
    assert_eq!(counted.owners.rows(), ["BBBBWWW"; 4]);
    assert_eq!(
        [counted.sum(Black), counted.sum(White)],
        ["16 area = 16", "12 area + 7.5 komi = 19.5"]
    );
    let with_b3_alive = count(&diagram(Chinese, WALLS), "");
    assert_eq!(with_b3_alive.owners.rows(), ["...BWWW", ".W.BWWW", "...BWWW", "...BWWW"]);
}

#[test]
fn an_empty_board_is_nobodys() {
    let counted = count(&diagram(Chinese, ". . / . ."), "");
    assert_eq!(counted.totals, ByColor::new(amount(0.0), amount(7.5)));
}

#[test]
fn naming_one_stone_marks_its_chain_and_an_empty_point_is_refused() {
    let game = diagram(Chinese, WALLS);
    assert_eq!(count(&game, "E2").dead.to_string(), "E4 E3 E2 E1");
    for name in ["A1", "T19"] {
        let error = game.count(amount(0.0), 0, &Dead::Chains(points(name))).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn white_is_compensated_for_three_handicap_stones_as_each_preset_says() {
    for (preset, compensation, result) in [
        (Chinese, 3.0, "B+1"),
        (ChineseTournament, 3.0, "B+1"),
        (Japanese, 0.0, "B+5"),
        (Korean, 0.0, "B+5"),
        (Aga, 2.0, "B+2"),
        (NewZealand, 0.0, "B+4"),
        (Ing, 3.0, "B+1"),
        (Stone, 0.0, "B+4"),
    ] {
        let counted = count_walls(preset, 0.0, 3);
        assert_eq!(counted.compensation, amount(compensation), "{preset:?}");
        assert_eq!(counted.outcome.to_string(), result, "{preset:?}");
    }
    let as_it_stands = diagram(TrompTaylor, WALLS).count(amount(0.0), 3, &Dead::Chains(vec![]));
    assert_eq!(as_it_stands.unwrap().compensation, amount(0.0));
}

#[test]
fn just_moving_first_costs_nothing() {
    assert_eq!(count_walls(Chinese, 0.0, 1).outcome.to_string(), "B+4");
}

#[test]
fn a_level_count_is_a_draw_except_that_ing_gives_it_to_black() {
    assert_eq!(count_walls(NewZealand, 4.0, 0).outcome, Outcome::Draw);
    assert_eq!(count_walls(Ing, 4.0, 0).outcome.winner(), Some(Black));
}

#[test]
fn the_ancient_count_takes_two_points_for_each_group() {
    // White's two walls share their territory, so they are one group. Black has two.
    let game = diagram(
        Stone,
        "
        . X O . . O X .
        . X O . . O X .
        . X O . . O X .",
    );
    let counted = count(&game, "");
    assert_eq!(counted.group_tax, ByColor::new(amount(4.0), amount(2.0)));
    assert_eq!(counted.sum(Black), "12 area − 4 group tax = 8");
    assert_eq!(counted.outcome.to_string(), "W+2");
}

/// A 19×19 board on which Black has so much area, and White the rest.
fn divided(black: usize) -> Game {
    let mut board = Position::new(Size::STANDARD);
    for (index, point) in Size::STANDARD.iter().enumerate().skip(black - 19).take(2 * 19) {
        board.set(point, Some(if index < black { Black } else { White })).unwrap();
    }
    Game::from_position(&board, Black, Chinese.rules())
}

#[test]
fn black_needs_185_to_win_by_three_quarters_of_a_stone() {
    for (black, sum, result) in [
        (185, "185 − 3¾ − 180½: Black by ¾", "B+1.5"),
        (184, "184 − 3¾ − 180½: White by ¼", "W+0.5"),
    ] {
        let counted = count(&divided(black), "");
        assert_eq!(counted.sum_in_stones().as_deref(), Some(sum));
        assert_eq!(counted.outcome.to_string(), result);
    }
}

#[test]
fn black_gives_back_half_a_stone_for_each_handicap_stone() {
    let counted = divided(182).count(amount(0.0), 3, &Dead::Chains(vec![])).unwrap();
    assert_eq!(counted.sum_in_stones().as_deref(), Some("182 − 1½ − 180½: a draw"));
    assert_eq!(counted.outcome, Outcome::Draw);
}

#[test]
fn eyes_in_seki_are_area_and_the_shared_point_is_split() {
    let counted = count(&diagram(Chinese, SEKI), "");
    assert_eq!((counted.area[Black].len(), counted.area[White].len()), (26, 28));
    assert_eq!(counted.sum_in_stones().as_deref(), Some("26½ − 3¾ − 27½: White by 4¾"));
}

#[test]
fn only_the_chinese_presets_give_the_sum_in_stones() {
    for preset in Preset::all() {
        let in_stones = count(&diagram(preset, SEKI), "").sum_in_stones();
        assert_eq!(
            in_stones.is_some(),
            matches!(preset, Chinese | ChineseTournament),
            "{preset:?}"
        );
    }
}
