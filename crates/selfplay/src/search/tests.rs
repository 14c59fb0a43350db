use rand::SeedableRng;
use tianyuan_rules::{Move, Rules};

use super::*;

/// Searches with a net that knows nothing, and returns the choice and the evaluations used.
fn search_blind(game: &Game, budget: Budget) -> (Search, Move, Value, u32) {
    let mut search = Search::new(game, Points::from_halves(1));
    let mut packed = vec![0; PLANES.packed_words(game.size())];
    let blind = Evaluation { logits: vec![0.0; game.size().actions()], win: 0.0, lead: 0.0 };
    search.start(budget);
    for evaluations in 0.. {
        match search.advance(game, &mut packed) {
            Need::Evaluation => search.answer(&packed, &blind, &mut Random::seed_from_u64(1)),
            Need::Chosen(action, value) => {
                return (search, game.size().decode(action.into()).unwrap(), value, evaluations);
            }
        }
    }
    unreachable!()
}

fn diagram(to_move: Color, rows: &str) -> Game {
    Game::from_position(&rows.parse().unwrap(), to_move, Rules::default())
}

#[test]
fn sixteen_simulations_over_eight_moves_are_halved_in_rounds() {
    let game = Game::new(Size::square(9).unwrap(), Rules::default());
    let (search, _, _, evaluations) =
        search_blind(&game, Budget { simulations: 16, candidates: 8, explore: true });
    let mut visits: Vec<_> = search
        .tree
        .edges_of(0)
        .iter()
        .map(|edge| edge.visits)
        .filter(|&visits| visits > 0)
        .collect();
    visits.sort_unstable();
    assert_eq!((visits, evaluations), (vec![1, 1, 1, 1, 2, 2, 4, 4], 17));
    assert!((search.policy().map(|(_, share)| share).sum::<f32>() - 1.0).abs() < 1e-5);
    assert!(search.policy().all(|(action, _)| action != 81), "no pass in the opening");
}

#[test]
fn the_move_that_makes_two_eyes_is_found_for_either_colour() {
    let black = "
        . . . X O .
        X X X X O O
        X X X X O .";
    let white = black.replace('X', "W").replace('O', "B");
    for game in [diagram(Color::Black, black), diagram(Color::White, &white)] {
        let (_, mv, value, _) =
            search_blind(&game, Budget { simulations: 200, candidates: 8, explore: false });
        assert_eq!((mv.to_string(), value.win), ("B3".into(), 1.0));
    }
}

#[test]
fn with_only_pass_alive_areas_left_it_passes() {
    let game = diagram(
        Color::Black,
        ". X . X O .
         X X X X O O
         X X X X O .",
    );
    assert_eq!(
        search_blind(&game, Budget { simulations: 16, candidates: 8, explore: false }).1,
        Move::Pass
    );
}
