//! Golden trees: whole searches with a made-up net, held to the text in `golden.txt`.
//!
//! A change that is meant to alter the search rewrites that file: run these tests with
//! `TIANYUAN_WRITE_GOLDEN=1`, and read the difference.

use std::fmt::Write;

use tianyuan_rules::{Color, Points, Rules, Size};

use super::*;

/// Depends on nothing but the stones and the side to move.
pub(super) fn made_up(game: &Game) -> Evaluation {
    let text = format!("{}{}", game.position(), game.to_move());
    let mut state = crc32fast::hash(text.as_bytes()) | 1;
    let mut next = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as f32 / 32_768.0 - 1.0
    };
    let logits = (0..game.size().actions()).map(|_| 3.0 * next()).collect();
    Evaluation { logits, win: 0.6 * next(), lead: 8.0 * next(), ownership: Vec::new() }
}

/// Each visited move with its visits and mean utility, and the moves below it.
fn write_tree(search: &Search, size: Size, node: usize, depth: usize, out: &mut String) {
    for edge in search.tree.edges_of(node).iter().filter(|edge| edge.visits > 0) {
        let (mv, mean) = (size.decode(edge.action.into()).unwrap(), edge.total.over(edge.visits));
        writeln!(out, "{:depth$}{mv} {} {:+.3}", "", edge.visits, mean.utility).unwrap();
        if edge.visits > 2 {
            write_tree(search, size, edge.child as usize, depth + 1, out);
        }
    }
}

/// Searches and plays two moves, so that the second starts from a kept subtree.
fn write_searches(name: &str, mut game: Game, budget: Budget, out: &mut String) {
    let mut config = SearchConfig::default();
    if matches!(budget, Budget::Gumbel { .. }) {
        config.policy_temperature = 1.0;
    }
    let (size, mut search) =
        (game.size(), Search::new(config, &game, Scoring::by_area(Points::from_halves(1)), 1));
    for _ in 0..2 {
        search.set_budget(budget);
        while let Step::Evaluate(leaf) = search.step() {
            let (id, evaluation) = (leaf.id, made_up(leaf.game));
            search.answer(id, &evaluation);
        }
        let (mv, moves) = (search.choice().0, search.policy().count());
        let target = search.policy().map(|(_, share)| share).fold(0.0, f32::max);
        writeln!(out, "# {name}: {mv} of {moves} moves, top target {target:.3}").unwrap();
        write_tree(&search, size, 0, 0, out);
        game.play(game.to_move(), mv).unwrap();
        if game.is_over() {
            break;
        }
        search.follow(mv).unwrap();
    }
}

fn games() -> [(&'static str, Game); 5] {
    let diagram = |to_move, rules: &str, rows: &str| {
        Game::from_position(&rows.parse().unwrap(), to_move, rules.parse().unwrap())
    };
    let mut ko = diagram(Color::Black, "chinese", ". X O . / X O . O / . X O . / . . . .");
    ko.play(Color::Black, "C3".parse().unwrap()).unwrap();
    let eyes = ". . . X O . / X X X X O O / X X X X O .";
    [
        ("empty 9x9", Game::new(Size::square(9).unwrap(), Rules::default())),
        ("empty 13x7", Game::new(Size::new(13, 7).unwrap(), Rules::default())),
        ("ko", ko),
        ("two eyes", diagram(Color::Black, "tromp-taylor", eyes)),
        ("group tax", diagram(Color::White, "stone", eyes)),
    ]
}

#[test]
fn the_trees_are_the_golden_ones() {
    let mut found = String::new();
    for (name, game) in games() {
        let gumbel = Budget::Gumbel { simulations: 32, candidates: 8 };
        write_searches(&format!("{name}, Gumbel"), game.clone(), gumbel, &mut found);
        write_searches(&format!("{name}, PUCT"), game, Budget::Puct { visits: 48 }, &mut found);
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/search/golden.txt");
    if std::env::var_os("TIANYUAN_WRITE_GOLDEN").is_some() {
        std::fs::write(path, &found).unwrap();
    }
    let golden = std::fs::read_to_string(path).unwrap();
    for (number, (found, golden)) in (1..).zip(found.lines().zip(golden.lines())) {
        assert_eq!(found, golden, "line {number}");
    }
    assert_eq!(found.len(), golden.len());
}
