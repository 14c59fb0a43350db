use rand::SeedableRng;
use tch::Kind;
use tianyuan_service::proto::{LearnerState, SelfPlayGame};

use super::*;
use crate::eval::torch::Placement;
use crate::eval::{Backend, LoadedNet};
use crate::model::{Model, Shape};
use crate::{Random, StoredGame};

const CONFIG: LearnerConfig = LearnerConfig::FOR_TESTS;

/// Takes twenty steps on made-up samples, and returns the smoothed loss after each.
fn train(learner: &mut Learner, model: &Model, seed: u64, rate: f64) -> anyhow::Result<Vec<f32>> {
    let (encoder, size) = (model.design.encoder, model.terms.size);
    let (mut replay, mut rng) = (Replay::new(CONFIG, encoder), Random::seed_from_u64(seed));
    replay.add(made_up_samples(encoder, size, 64));
    let step = |_| {
        learner.step(&learner.loader().load(&replay.draw(32, &mut rng)), rate, 1)?;
        Ok(learner.snapshot(false)?.losses()?.unwrap().iter().sum())
    };
    (0..20).map(step).collect()
}

fn model_of(learner: &Learner) -> Model {
    learner.snapshot(false).unwrap().model().unwrap()
}

#[test]
fn a_restored_learner_takes_the_very_same_steps() {
    let (model, backend) = (Model::for_test("5", 2, 8, true), Backend::int8());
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

#[test]
fn bf16_would_pass_the_check_of_a_fast_path_with_room_to_spare() {
    for model in [Model::built_in(), Model::for_test("9", 4, 32, true)] {
        let plain = Placement::of(&Backend::int8());
        let [exact, half] = [plain, Placement { kind: Kind::BFloat16, ..plain }]
            .map(|placement| Learner::trial(CONFIG, placement, &model).unwrap());
        let gaps: f32 = exact.iter().zip(&half).map(|(a, b)| (a - b).powi(2)).sum();
        let error = (gaps / exact.iter().map(|a| a * a).sum::<f32>()).sqrt();
        assert!(error > 0.0 && error < 0.1, "{error}");
    }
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
fn the_held_out_losses_are_the_learners_own() {
    let model = Model::for_test("5", 1, 16, true);
    let (corpus, mut learner) =
        (records(&model), Learner::new(CONFIG, true, &Backend::int8(), &model).unwrap());
    learner
        .step(&learner.loader().load(&corpus.draw(4096, &mut Random::seed_from_u64(1))), 0.0, 1)
        .unwrap();
    let losses = learner.snapshot(false).unwrap().losses().unwrap().unwrap();
    let net = LoadedNet::new(&Backend::int8(), model, 1).unwrap();
    let measured = HeldOut::of(&corpus).unwrap().measure(&mut *net.evaluator()).unwrap();
    for (name, loss) in LOSS_NAMES.into_iter().zip(losses).take(4) {
        let (_, found) = measured.iter().find(|it| it.0 == name).unwrap();
        assert!((found / loss - 1.0).abs() < 0.06, "{name}: {found} and {loss}");
    }
}
