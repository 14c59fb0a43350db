use rand::SeedableRng;
use tianyuan_rules::{Color, Move, Rules};

use super::*;
use crate::net::input_words;

const SAMPLED: Budget = Budget::Sampled { simulations: 16, candidates: 8 };

fn new_search(game: &Game) -> Search {
    Search::new(game, Points::from_halves(1))
}

/// Searches with a net that knows nothing, and returns the choice and the evaluations used.
fn search_blind(search: &mut Search, game: &Game, budget: Budget) -> (Move, Value, u32) {
    let (mut input, mut rng) = (vec![0; input_words(game.size())], Random::seed_from_u64(1));
    let blind = Evaluation { logits: vec![0.0; game.size().actions()], ..Evaluation::default() };
    search.set_budget(budget);
    let mut evaluations = 0;
    loop {
        if let Need::Chosen(action, value) = search.advance(game, &mut input, &mut rng) {
            return (game.size().decode(action.into()).unwrap(), value, evaluations);
        }
        search.answer(&input, &blind);
        evaluations += 1;
    }
}

fn diagram(to_move: Color, rows: &str) -> Game {
    Game::from_position(&rows.parse().unwrap(), to_move, Rules::default())
}

#[test]
fn sixteen_simulations_over_eight_moves_are_halved_in_rounds() {
    let game = Game::new(Size::square(9).unwrap(), Rules::default());
    let mut search = new_search(&game);
    let (_, _, evaluations) = search_blind(&mut search, &game, SAMPLED);
    let mut visits: Vec<_> = search.lines().iter().map(|line| line.visits).collect();
    visits.sort_unstable();
    assert_eq!((visits, evaluations), (vec![1, 1, 1, 1, 2, 2, 4, 4], 17));
    assert!((search.policy().map(|(_, share)| share).sum::<f32>() - 1.0).abs() < 1e-5);
    assert!(search.policy().all(|(action, _)| action != 81), "no pass in the opening");
}

#[test]
fn the_move_that_makes_two_eyes_is_found_for_either_colour_by_either_search() {
    let black = "
        . . . X O .
        X X X X O O
        X X X X O .";
    let white = black.replace('X', "W").replace('O', "B");
    for game in [diagram(Color::Black, black), diagram(Color::White, &white)] {
        for budget in
            [Budget::Sampled { simulations: 200, candidates: 8 }, Budget::Best { visits: 200 }]
        {
            let (mv, value, _) = search_blind(&mut new_search(&game), &game, budget);
            assert_eq!((mv.to_string(), value.win), ("B3".into(), 1.0));
        }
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
    assert_eq!(search_blind(&mut new_search(&game), &game, SAMPLED).0, Move::Pass);
}

#[test]
fn the_visits_below_a_played_move_are_kept() {
    let mut game = Game::new(Size::square(4).unwrap(), Rules::default());
    let mut search = new_search(&game);
    let (mv, ..) = search_blind(&mut search, &game, Budget::Best { visits: 100 });
    let kept = search.lines()[0].visits;
    search.follow(game.size().action(mv).unwrap() as u16);
    game.play(Color::Black, mv).unwrap();
    let (.., evaluations) = search_blind(&mut search, &game, Budget::Best { visits: 100 });
    assert!(kept > 1);
    assert_eq!(evaluations, 100 - kept);
}

#[test]
fn a_line_gives_the_probability_that_the_net_gave() {
    let game = Game::new(Size::square(3).unwrap(), Rules::default());
    let (mut input, mut rng) = (vec![0; input_words(game.size())], Random::seed_from_u64(1));
    let mut search = new_search(&game);
    assert_eq!(search.advance(&game, &mut input, &mut rng), Need::Evaluation);
    let mut logits = vec![-100.0; game.size().actions()];
    (logits[4], logits[1]) = (0.9f32.ln(), 0.1f32.ln());
    search.answer(&input, &Evaluation { logits, ..Evaluation::default() });
    let best = &search.lines()[0];
    assert_eq!(best.actions, [4]);
    assert!((best.prior - 0.9).abs() < 1e-4, "{}", best.prior);
}

#[test]
fn the_cache_knows_an_input_until_it_forgets() {
    let mut cache = Cache::new(64);
    cache.keep(&[1, 2], &mut Evaluation { win: 0.5, ..Evaluation::default() });
    assert_eq!(cache.get(&[1, 2]).map(|known| known.win), Some(0.5));
    assert!(cache.get(&[1, 3]).is_none());
    cache.forget();
    assert!(cache.get(&[1, 2]).is_none());
}
