use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tianyuan_rules::{Game, Move};
use tianyuan_service::proto::SelfPlayGame;

use super::contest::{Contest, Entrant};
use super::*;
use crate::eval::{Backend, DeviceChoice, Inference, LoadedNet, Precision};
use crate::model::Model;
use crate::search::{Scoring, SearchConfig};
use crate::{MixedTerms, StoredGame, Terms};

fn simulated(costs: &str) -> Backend {
    let device: DeviceChoice = format!("simulated:{costs}").parse().unwrap();
    Backend::choose(device, Precision::Fp32, Inference::Auto).unwrap()
}

fn self_play(model: &Model, net: &LoadedNet, seed: u64) -> Driver<SelfPlay> {
    mixed_self_play(&model.terms.into(), net, seed)
}

fn mixed_self_play(terms: &MixedTerms, net: &LoadedNet, seed: u64) -> Driver<SelfPlay> {
    SelfPlay::driver(CONFIG, SearchConfig::default(), (terms, &Records::default()), net, seed)
}

const CONFIG: SelfPlayConfig = SelfPlayConfig {
    parallel_games: 16,
    root: Root::Gumbel,
    simulations: 4,
    candidates: 4,
    decided_value: 0.8,
    decided_simulations: 2,
    decided_kept: 0.2,
    cheap_share: 0.0,
    cheap_visits: 1,
    restart_share: 0.0,
    record_share: 1.0,
    record_kept: 1.0,
    record_cheap_share: 1.0,
    random_moves: 2,
    komi_spread: 3,
    keep_subtrees: true,
    cache: 256,
    refresh_seconds: 1.0,
};

/// Twenty games on 7×7, one after another, in which every move with a full search is a sample.
fn games(config: SelfPlayConfig, records: &Records) -> Vec<SelfPlayGame> {
    let (model, search) = (Model::for_test("7", 1, 8, false), SearchConfig::default());
    let config = SelfPlayConfig { parallel_games: 1, decided_kept: 1.0, ..config };
    let net = LoadedNet::new(&Backend::int8(), model.clone(), 1).unwrap();
    let mut driver = SelfPlay::driver(config, search, (&model.terms.into(), records), &net, 1);
    std::iter::repeat_with(|| driver.round().unwrap().finished).flatten().take(20).collect()
}

#[test]
fn cheap_moves_are_no_samples_but_every_pass_is() {
    let games = games(SelfPlayConfig { cheap_share: 0.75, ..CONFIG }, &Records::default());
    let moves: usize = games.iter().map(|game| game.packed_moves.len()).sum();
    let samples: usize = games.iter().map(|game| game.targets.len()).sum();
    assert!((0.2..0.4).contains(&(samples as f32 / moves as f32)), "{samples} of {moves}");
    for game in games {
        let mut passes = (0..).zip(&game.packed_moves).filter(|(_, action)| **action == 49);
        assert!(passes.all(|(at, _)| game.targets.iter().any(|target| target.move_index == at)));
    }
}

#[test]
fn a_record_is_learnt_as_played_up_to_its_first_pass_or_illegal_move_and_then_played_out() {
    let terms = Model::for_test("7", 1, 8, false).terms;
    let record = |packed_moves| SelfPlayGame { packed_moves, ..SelfPlayGame::under(terms) };
    let with_handicap = SelfPlayGame { handicap_stones: vec![16, 32], ..record(vec![0, 1, 2]) };
    let records = [record(vec![24, 3, 10, 49, 11]), record(vec![24, 3, 10, 24, 11]), with_handicap];
    for game in games(CONFIG, &Records::of(records).unwrap()) {
        let learnt = game.targets.iter().take_while(|target| target.surprise == 0.0);
        assert_eq!(Vec::from_iter(learnt.map(|it| &it.packed_moves[..])), [[24], [3], [10]]);
        assert!(game.packed_moves.starts_with(&[24, 3, 10]) && game.packed_moves.len() > 20);
        assert_eq!(game.owners.len(), 49);
    }
}

#[test]
fn a_restart_takes_up_the_last_game_before_its_largest_change_of_value() {
    let games = games(SelfPlayConfig { restart_share: 1.0, ..CONFIG }, &Records::default());
    let (first, second) = (&games[0], &games[1]);
    let start = second.targets[0].move_index as usize;
    assert_eq!(
        (first.komi, &first.packed_moves[..start]),
        (second.komi, &second.packed_moves[..start])
    );
    let change = |at: usize| (first.values[at] - first.values[at + 4]).abs();
    let mut searched = first.targets[0].move_index as usize..first.values.len() - 4;
    assert!(searched.all(|at| change(at) <= change(start)));
}

#[test]
fn alphazeros_root_has_the_visits_as_its_target_and_varies_its_games_by_itself() {
    let (root, simulations) = (Root::Puct, 10);
    let config =
        SelfPlayConfig { root, simulations, random_moves: 0, keep_subtrees: false, ..CONFIG };
    let games = games(SelfPlayConfig { decided_value: 1.0, ..config }, &Records::default());
    for target in games.iter().flat_map(|game| &game.targets) {
        assert!(
            target.probabilities.iter().all(|it| (it * 10.0 - (it * 10.0).round()).abs() < 1e-4)
        );
    }
    assert!(BTreeSet::from_iter(games.iter().map(|game| game.packed_moves[0])).len() > 10);
}

#[test]
fn self_play_on_a_device_plays_the_games_that_it_plays_inline_on_any_mix_of_terms() {
    let mix = "size = [[5, 2], 7]\nrules = ['chinese', 'japanese']\nkomi = 0.5\nhandicap = [0, 2]";
    let (model, terms) = (Model::for_test("5", 1, 8, false), toml::from_str(mix).unwrap());
    let [inline, queued] =
        [(Backend::int8(), 2000), (simulated("0,0"), 1600)].map(|(backend, rounds)| {
            let net = LoadedNet::new(&backend, model.clone(), 8).unwrap();
            let mut driver = mixed_self_play(&terms, &net, 1);
            Vec::from_iter((0..rounds).flat_map(|_| driver.round().unwrap().finished))
        });
    assert!(queued.len() >= 16);
    assert!(queued.iter().all(|game| inline.contains(game)));
    let kinds = queued.iter().map(|game| (game.width, game.handicap_stones.len(), &game.rules));
    assert_eq!(BTreeSet::from_iter(kinds).len(), 6);
    assert!(queued.iter().all(|game| game.to_record().unwrap().replay().illegal.is_none()));
}

#[test]
fn a_slow_device_gets_full_batches_from_three_threads_and_is_not_left_waiting() {
    let (model, backend) = (Model::for_test("7", 1, 8, true), simulated("30000,1000"));
    let net = LoadedNet::new(&backend, model.clone(), 3 * 8).unwrap();
    let after = |batches| {
        while backend.usage().batches < batches {
            std::thread::sleep(Duration::from_millis(5));
        }
        (Instant::now(), backend.usage())
    };
    let [(start, before), (end, usage)] = std::thread::scope(|scope| {
        for seed in 0..3 {
            let (mut driver, backend) = (self_play(&model, &net, seed), &backend);
            scope.spawn(move || {
                while backend.usage().batches < 42 {
                    driver.round().unwrap();
                }
            });
        }
        [after(4), after(40)]
    });
    let busy = (usage - before).busy.div_duration_f64(end - start);
    assert!(busy >= 0.95 && (usage - before).fill() >= 0.95, "{busy} {:?}", usage - before);
}

#[test]
fn a_round_ends_on_a_board_that_the_cache_knows_by_heart() {
    let model = Model::for_test("2", 1, 8, true);
    let net = LoadedNet::new(&Backend::int8(), model.clone(), 1).unwrap();
    let mut driver = self_play(&model, &net, 1);
    assert!((0..200).map(|_| driver.round().unwrap().finished.len()).sum::<usize>() > 200);
}

#[test]
fn one_search_fills_a_devices_batches() {
    let (model, backend) = (Model::built_in(), simulated("0,0"));
    let Terms { size, rules, komi } = model.terms;
    let net = LoadedNet::new(&backend, model, 16).unwrap();
    let mut player = Player::new(&net, Style { leaves: 32, ..Style::default() }, 0);
    player.look_at(&Game::new(size, rules), Scoring::by_area(komi), &[]);
    assert_eq!(player.search_to(600).unwrap(), 600);
    assert_ne!(player.thought().choice, Move::Pass);
    assert!(backend.usage().fill() > 0.6, "{:?}", backend.usage());
}

#[test]
fn a_match_gives_the_same_games_on_any_threads_and_many_at_once_on_a_device() {
    let model = Arc::new(Model::for_test("5", 1, 8, false));
    let contest = Contest {
        entrants: [Entrant::Random, Entrant::Model(model.clone(), 4)],
        terms: model.terms,
        games: 24,
        opening_moves: 2,
        seed: 1,
        style: Style::default(),
        judge: None,
        referee: None,
    };
    let play = |backend: &Backend, threads| {
        let games = Mutex::new(Vec::new());
        let keep = |played: contest::Played| {
            games.lock().unwrap().push((played.number, played.record.moves));
            Ok(())
        };
        contest.play(backend, threads, keep).unwrap();
        let mut games = games.into_inner().unwrap();
        games.sort_by_key(|(number, _)| *number);
        games
    };
    let (alone, device) = (play(&Backend::int8(), 1), simulated("0,0"));
    assert_eq!(alone.len(), 24);
    assert_eq!(play(&Backend::int8(), 3), alone);
    assert_eq!(play(&device, 1), alone);
    assert!(device.usage().positions > 4 * device.usage().batches, "{:?}", device.usage());
}

#[test]
fn the_trained_net_is_rated_above_a_random_one_on_either_kind_of_device() {
    for backend in [Backend::int8(), simulated("0,0")] {
        let models = [Model::built_in(), Model::for_test("9", 1, 8, true)];
        let nets = models.map(|model| LoadedNet::new(&backend, model, 32).unwrap());
        let rating = rate(&nets, Instant::now(), || false).unwrap().unwrap();
        assert_eq!((rating.games, rating.wins), (2, 2));
    }
}

/// What the built-in model plays for Black.
fn choice(rules: &str, rows: &str) -> String {
    let game = Game::from_position(
        &rows.parse().unwrap(),
        tianyuan_rules::Color::Black,
        rules.parse().unwrap(),
    );
    let net = LoadedNet::new(&Backend::int8(), Model::built_in(), 1).unwrap();
    let mut player = Player::new(&net, Style::default(), 0);
    player.look_at(&game, Scoring::of(&game, "0.5".parse().unwrap(), 0), &[]);
    player.think(200, None).unwrap().choice.to_string()
}

#[test]
fn it_leaves_a_dead_stone_alone_unless_the_rules_count_the_board_as_it_stands() {
    let rows = "
        . X . X X O . O .
        X X X X X O O O O
        . O . X O O O . O
        X X X X O . O O O";
    assert_eq!(choice("japanese", rows), "pass");
    assert!(["A2", "C2"].contains(&choice("tromp-taylor", rows).as_str()));
}

#[test]
fn under_territory_rules_it_defends_before_it_passes() {
    let rows = "
        . O . O X X . X . .
        O O O O X X X X . .
        . . . O O O X . . .
        . O . O O X . X . .";
    assert_eq!(choice("japanese", rows), "G1");
    assert_eq!(choice("japanese", &rows.replace("O O X . X", "O O X X X")), "pass");
}

#[test]
fn a_dead_group_whose_liberties_are_one_eye_gets_a_throw_in() {
    let position = ". . O X . / O O O X X / X X X X . / . X . X X".parse().unwrap();
    let game = Game::from_position(&position, tianyuan_rules::Color::Black, Default::default());
    assert_eq!(capture_of_dead_stones(&game, &[1.0; 20]).to_string(), "A4");
}

#[test]
fn under_territory_rules_it_does_not_pass_in_an_opening_fight() {
    let rows = "
        . . . . . . .
        . . . . . . .
        . O O X X . .
        . X X O O . .
        . X O . O . .
        . . X O . . .
        . . . . . . .";
    assert_ne!(choice("japanese", rows), "pass");
}

#[test]
fn the_record_of_a_territory_game_that_went_on_after_two_passes_counts_to_its_result() {
    use tianyuan_rules::{Finish, Points, sgf};
    let terms = Terms {
        size: "3".parse().unwrap(),
        rules: "japanese".parse().unwrap(),
        komi: Points::ZERO,
    };
    // Black fills two points of his own after the passes, which costs nothing.
    let packed_moves = vec![4, 9, 9, 9, 1, 9, 3];
    let game = SelfPlayGame {
        packed_moves,
        owners: vec![1; 9],
        black_lead: 8.0,
        ..SelfPlayGame::under(terms)
    };
    let read = sgf::read_text(&sgf::write(&game.to_record().unwrap())).unwrap();
    assert_eq!(Some(read.replay().count(0, None, Finish::Never).unwrap().outcome), read.result);
}

#[test]
fn a_stone_that_the_count_takes_for_dead_is_attacked_though_the_net_is_unsure() {
    let rows = ". O . X O . . / . . . X O . . / X X X X O O O / . . . X O . . / . . . X O . .";
    let rules = "tromp-taylor".parse().unwrap();
    let game = Game::from_position(&rows.parse().unwrap(), tianyuan_rules::Color::Black, rules);
    let attack = capture_of_dead_stones(&game, &[0.2; 35]).to_string();
    assert!(["A5", "C5", "B4"].contains(&attack.as_str()), "{attack}");
    assert_eq!(capture_of_dead_stones(&game, &[-0.2; 35]), Move::Pass);
}
