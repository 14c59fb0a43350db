use rand::SeedableRng;
use tianyuan_service::proto::{LearnerState, SearchTarget, SelfPlayGame};

use super::*;
use crate::eval::tests::through_tch;
use crate::eval::torch::Layout;
use crate::eval::{Backend, LoadedNet, Precision};
use crate::model::{Array, DESIGNS, Model, Shape};
use crate::{Random, StoredGame};

const CONFIG: LearnerConfig = LearnerConfig::FOR_TESTS;

/// Takes twenty steps on made-up samples, and returns the smoothed loss after each.
fn train(learner: &mut Learner, model: &Model, seed: u64, rate: f64) -> anyhow::Result<Vec<f32>> {
    let (encoder, size) = (model.design.encoder, model.terms.size);
    let (mut replay, mut rng) = (Replay::new(CONFIG, encoder), Random::seed_from_u64(seed));
    replay.add(made_up_samples(encoder, size, 64));
    let step = |_| {
        learner.step(&learner.loader().load(replay.draw(32, &mut rng)), rate, 1)?;
        Ok(learner.snapshot(false)?.losses()?.unwrap().iter().sum())
    };
    (0..20).map(step).collect()
}

fn model_of(learner: &Learner) -> Model {
    learner.snapshot(false).unwrap().model().unwrap()
}

#[test]
fn a_restored_learner_takes_the_very_same_steps() {
    [Backend::int8(), through_tch(Precision::Fp32)].into_iter().for_each(restores_exactly);
}

fn restores_exactly(backend: Backend) {
    let model = Model::for_test("5", 2, 8, true);
    let mut learner = Learner::new(CONFIG, true, &backend, &model).unwrap();
    let first = train(&mut learner, &model, 1, 0.01).unwrap();
    let checkpoint = learner.snapshot(true).unwrap().checkpoint(&LearnerState::default()).unwrap();
    let checkpoint = Checkpoint::decode(&checkpoint.encode().unwrap()).unwrap();
    let mut restored = Learner::restore(CONFIG, true, &backend, &checkpoint).unwrap();

    let later = train(&mut learner, &model, 2, 0.01).unwrap();
    train(&mut restored, &model, 2, 0.01).unwrap();
    assert_eq!(model_of(&restored), model_of(&learner));
    assert_eq!(restored.progress(), Progress { steps: 40, shaped_at: 0, samples_trained: 1280 });
    assert!(later[19] < first[0] - 0.3, "{first:?} {later:?}");
}

#[test]
fn tied_weights_stay_tied_and_centred_units_stay_centred() {
    let model = Model::for_test("5", 2, 16, true);
    for symmetric in [true, false] {
        let mut learner = Learner::new(CONFIG, symmetric, &Backend::int8(), &model).unwrap();
        learner.grow(Shape { blocks: 3, channels: 16 }, &mut Random::seed_from_u64(1)).unwrap();
        train(&mut learner, &model, 1, 0.01).unwrap();
        let trained = model_of(&learner);
        assert_eq!(trained.is_symmetric(), symmetric);
        for (parameter, array) in trained.graph().parameters.iter().zip(&trained.arrays) {
            let mut sums = array.values.chunks(parameter.fan_in()).map(|it| it.iter().sum::<f32>());
            assert_eq!(
                sums.all(|sum| sum.abs() < 1e-4),
                parameter.is_centered(),
                "{}",
                parameter.name
            );
        }
    }
}

#[test]
fn a_snapshot_does_not_change_as_the_learner_goes_on() {
    let model = Model::for_test("5", 1, 8, true);
    let mut learner = Learner::new(CONFIG, true, &Backend::int8(), &model).unwrap();
    let before = learner.snapshot(false).unwrap();
    train(&mut learner, &model, 1, 0.01).unwrap();
    assert_eq!(before.model().unwrap(), model);
}

#[test]
fn a_loss_that_is_not_finite_is_an_error_for_whoever_reads_it() {
    let model = Model::for_test("5", 1, 8, true);
    let mut learner = Learner::new(CONFIG, true, &Backend::int8(), &model).unwrap();
    assert!(train(&mut learner, &model, 1, 1e30).unwrap_err().to_string().contains("not finite"));
    assert!(learner.snapshot(false).unwrap().model().is_err());
}

/// The gradient on a made-up batch, by each parameter. The first step alone looks for dead units.
fn gradient(backend: &Backend, steps: u64, model: &Model) -> Vec<Array> {
    let mut learner = Learner::new(CONFIG, false, backend, model).unwrap();
    for _ in 0..steps {
        let batch =
            records(&Model::for_test("5", 1, 8, true)).draw(1, &mut Random::seed_from_u64(1));
        learner.step(&learner.loader().load(batch), 0.0, 1).unwrap();
    }
    Layout::of(&model.graph()).unflatten(&learner.trial().unwrap())
}

/// The size of the difference, as a share of the first's.
fn error(exact: &[Array], found: &[Array]) -> f32 {
    let [exact, found] = [exact, found].map(|all| all.iter().flat_map(|array| &array.values));
    let gaps: f32 = exact.clone().zip(found).map(|(a, b)| (a - b).powi(2)).sum();
    (gaps / exact.map(|a| a * a).sum::<f32>().max(1e-12)).sqrt()
}

#[test]
fn bf16_would_pass_the_check_of_a_fast_path_with_room_to_spare() {
    for model in [Model::trained(), Model::for_test("9", 4, 32, true)] {
        let [exact, half] =
            [Precision::Fp32, Precision::Bf16].map(|it| gradient(&through_tch(it), 0, &model));
        let error = error(&exact, &half);
        assert!(error > 0.0 && error < 0.1, "{error}");
    }
}

#[test]
fn int8_finds_the_gradient_of_tch_for_every_parameter_design_width_and_board() {
    let mut models = vec![Model::trained()];
    for (design, (size, channels)) in
        DESIGNS.iter().cycle().zip([("13", 48), ("7x5", 24), ("9", 16), ("2", 9)])
    {
        let Model { shape, terms, .. } = Model::for_test(size, 2, channels, false);
        models.push(Model::random(design, shape, terms, false, &mut Random::seed_from_u64(2)));
    }
    for model in models {
        // A trained net is deep and sharp, so the rounding of its forward pass moves its gradient more.
        let (each, all) = if model.steps > 0 { (0.4, 0.2) } else { (0.15, 0.04) };
        let [exact, quick] =
            [through_tch(Precision::Fp32), Backend::int8()].map(|it| gradient(&it, 1, &model));
        for (at, parameter) in model.graph().parameters.iter().enumerate() {
            let error = error(&exact[at..=at], &quick[at..=at]);
            assert!(
                error < each,
                "{} of {:?} {}: {error}",
                parameter.name,
                model.design,
                model.shape
            );
        }
        assert!(error(&exact, &quick) < all, "{}", error(&exact, &quick));
    }
}

#[test]
fn both_ways_of_training_pull_a_dead_unit_back_alike() {
    let mut model = Model::for_test("7", 1, 16, false);
    let parameters = model.graph().parameters;
    let at = parameters.iter().position(|it| it.name == "blocks.0.first.bias").unwrap();
    model.arrays[at].values[9] = -20.0;
    let [exact, quick] = [through_tch(Precision::Fp32), Backend::int8()]
        .map(|backend| gradient(&backend, 0, &model)[at].values[9]);
    assert!(exact < 0.0 && (0.7..1.4).contains(&(quick / exact)), "{exact} {quick}");
}

#[test]
fn int8_finds_one_gradient_on_any_number_of_threads() {
    let model = Model::for_test("5", 1, 16, true);
    let batch = || records(&model).draw(7, &mut Random::seed_from_u64(1));
    let [one, three] = [1, 3].map(|threads| {
        let mut learner = Learner::new(CONFIG, true, &Backend::int8(), &model).unwrap();
        learner.step(&learner.loader().load(batch()), 0.01, threads).unwrap();
        let checkpoint = learner.snapshot(true).unwrap().checkpoint(&LearnerState::default());
        let [_, momentum, _] = checkpoint.unwrap().optimizer;
        momentum
    });
    assert!(error(&one, &three) < 1e-4);
}

/// Two records on 5×5 with the same moves. Only the first has a count, and only the second a result.
fn records(model: &Model) -> Corpus {
    let moves = SelfPlayGame {
        packed_moves: vec![12, 6, 8, 25],
        is_record: true,
        ..SelfPlayGame::under(model.terms)
    };
    let counted = SelfPlayGame {
        owners: vec![1; 25],
        black_lead: 30.0,
        result: "B+T".into(),
        ..moves.clone()
    };
    let mut corpus = Corpus::new(model.design.encoder, 0.5);
    for game in [counted, SelfPlayGame { result: "W+R".into(), ..moves }] {
        corpus.add(game).unwrap();
    }
    corpus
}

#[test]
fn a_record_teaches_only_what_is_known_of_it() {
    let batch = records(&Model::for_test("5", 1, 8, true)).draw(64, &mut Random::seed_from_u64(1));
    for (at, komi) in batch.inputs.komi.iter().enumerate() {
        let is_black = *komi < 0.0;
        assert_ne!(batch.has_count[at], batch.has_result[at]);
        match batch.has_count[at] {
            true => assert_eq!(
                (batch.lead[at] > 0.0, batch.ownership[25 * at]),
                (is_black, is_black.into())
            ),
            false => assert_eq!(batch.win[at], f32::from(!is_black)),
        }
    }
    assert!(batch.has_count.contains(&true) && batch.has_result.contains(&true));
}

#[test]
fn only_the_last_moves_that_self_play_took_from_a_record_teach_the_value_and_by_the_count() {
    let target = |move_index, surprise| SearchTarget {
        move_index,
        packed_moves: vec![move_index],
        probabilities: vec![1.0],
        surprise,
    };
    let model = Model::for_test("5", 1, 8, true);
    let game = SelfPlayGame {
        packed_moves: (0..6).collect(),
        targets: vec![target(0, 0.0), target(1, 0.0), target(4, 0.0), target(5, 0.3)],
        values: vec![0.0, 0.0, 0.0, 0.0, 0.0, 0.5],
        leads: vec![0.0, 0.0, 0.0, 0.0, 0.0, 2.0],
        owners: vec![1; 25],
        black_lead: 7.0,
        ..SelfPlayGame::under(model.terms)
    };
    let samples = samples(&game, model.design.encoder, 0.5).unwrap();
    let points = |lead: f32| (lead * crate::model::lead_unit(model.terms.size) * 2.0).round() / 2.0;
    let known = Vec::from_iter(samples.iter().map(|it| (it.win, it.lead.map(points))));
    assert_eq!(
        known,
        [(None, None), (Some(0.0), Some(-7.0)), (Some(1.0), Some(7.0)), (Some(0.375), Some(-2.5))]
    );
    assert!(samples.iter().all(|sample| sample.owners.len() == 25));
}

#[test]
fn the_held_out_losses_are_the_learners_own() {
    let model = Model::for_test("5", 1, 16, true);
    let (corpus, mut learner) =
        (records(&model), Learner::new(CONFIG, true, &Backend::int8(), &model).unwrap());
    learner
        .step(&learner.loader().load(corpus.draw(4096, &mut Random::seed_from_u64(1))), 0.0, 1)
        .unwrap();
    let losses = learner.snapshot(false).unwrap().losses().unwrap().unwrap();
    let net = LoadedNet::new(&Backend::int8(), model, 1).unwrap();
    let measured = HeldOut::of(&corpus).unwrap().measure(&mut *net.evaluator()).unwrap();
    for (name, loss) in LOSS_NAMES.into_iter().zip(losses).take(4) {
        let (_, found) = measured.iter().find(|it| it.0 == name).unwrap();
        assert!((found / loss - 1.0).abs() < 0.06, "{name}: {found} and {loss}");
    }
}
