use rand::SeedableRng;
use tianyuan_rules::Game;

use super::*;
use crate::Random;
use crate::features::{Symmetries, random_positions};
use crate::model::{Model, Shape};
use crate::search::{Budget, Evaluation, Scoring, Search, SearchConfig};

/// Positions of random games on the model's board, under one symmetry.
pub fn batch(model: &Model, count: usize, symmetry: u64) -> Batch {
    let (encoder, size) = (model.design.encoder, model.terms.size);
    let (mut batch, symmetries) = (Batch::new(size), Symmetries::of(size));
    for packed in random_positions(encoder, size, count) {
        encoder.unpack(&packed, symmetries.pick(symmetry), &mut batch.inputs);
    }
    batch
}

/// The mean difference, as a share of the first list's spread.
pub fn gap(reference: &[f32], other: &[f32]) -> f32 {
    assert_eq!(reference.len(), other.len());
    let mean = reference.iter().sum::<f32>() / reference.len() as f32;
    let spread: f32 = reference.iter().map(|value| (value - mean).abs()).sum();
    reference.iter().zip(other).map(|(a, b)| (a - b).abs()).sum::<f32>() / spread
}

#[cfg(feature = "torch")]
pub fn through_tch(precision: Precision) -> Backend {
    Backend::choose(DeviceChoice::Given(Device::Cpu), precision, Inference::Tch).unwrap()
}

/// The logits, wins, leads and ownership of 64 positions, turned back.
fn outputs(backend: &Backend, model: &Model, symmetry: u64) -> [Vec<f32>; 4] {
    let mut evaluator = LoadedNet::new(backend, model.clone(), 64).unwrap().evaluator();
    evaluator.submit(batch(model, 64, symmetry));
    let (answered, symmetries) = (evaluator.collect().unwrap(), Symmetries::of(model.terms.size));
    let (mut parts, mut it) = (<[Vec<f32>; 4]>::default(), Evaluation::default());
    for index in 0..64 {
        answered.read(index, symmetries.pick(symmetry), &mut it);
        let found = [&it.logits[..], &[it.win], &[it.lead], &it.ownership];
        parts.iter_mut().zip(found).for_each(|(part, found)| part.extend(found));
    }
    parts
}

fn gaps(a: [Vec<f32>; 4], b: [Vec<f32>; 4]) -> [f32; 4] {
    std::array::from_fn(|part| gap(&a[part], &b[part]))
}

#[cfg(feature = "torch")]
fn assert_int8_agrees_with_tch(model: &Model) {
    let [reference, quick] =
        [through_tch(Precision::Fp32), Backend::int8()].map(|it| outputs(&it, model, 3));
    let gaps = gaps(reference, quick);
    assert!(
        gaps.iter().all(|&gap| gap < 0.06),
        "{} on {}: {gaps:?}",
        model.shape,
        model.terms.size
    );
}

#[test]
#[cfg(feature = "torch")]
fn int8_gives_the_outputs_of_tch_for_the_trained_net_and_for_odd_widths() {
    for size in ["9", "13x7", "2"] {
        let mut model = Model::built_in();
        model.terms.size = size.parse().unwrap();
        assert_int8_agrees_with_tch(&model);
    }
    for channels in [9, 24] {
        assert_int8_agrees_with_tch(&Model::for_test("9", 2, channels, false));
    }
}

#[test]
#[cfg(feature = "torch")]
fn both_backends_run_a_design_that_neither_was_written_for() {
    use crate::model::{Design, Graph, Layer::*, Map, Place, Role, Side::*};
    fn bottleneck<const SUMMED: usize>(graph: &mut Graph, _: usize) {
        let (wide, narrow) = (graph.map(40), graph.map(20));
        let mut affine = |name, sides: [usize; 2], role| {
            graph.affine(name, sides.map(Units), (role, Place::Output), 1.0)
        };
        let layers = [
            Convolution(affine("a", [40, 24], Role::Convolution), Map::INPUT, wide),
            Convolution(affine("b", [20, 40], Role::Weight), wide, narrow),
            ChainSum(narrow, SUMMED),
            Residual(affine("c", [40, 20], Role::Convolution), narrow, wide),
            PointHead(affine("d", [3, 40], Role::Weight), wide),
            GlobalPool(narrow),
            CountLead,
            Dense(affine("e", [3, 21], Role::Weight), false),
            ValueHead(1.0),
        ];
        graph.layers.extend(layers);
    }
    static DESIGNS: [Design; 2] = [
        Design { name: "bottleneck", encoder: &crate::features::Tactical, build: bottleneck::<18> },
        Design { name: "mistaken", encoder: &crate::features::Tactical, build: bottleneck::<16> },
    ];
    // What rounding costs a random net differs tenfold from seed to seed.
    let rounding = [1, 2, 3].map(|seed| {
        let (Model { shape, terms, .. }, mut rng) = (Model::trained(), Random::seed_from_u64(seed));
        let model = Model::random(&DESIGNS[0], shape, terms, false, &mut rng);
        let mistaken = Model { design: &DESIGNS[1], ..model.clone() };
        let [rounding, mistake] = [&model, &mistaken].map(|in_int8| {
            let reference = outputs(&through_tch(Precision::Fp32), &model, 3);
            gaps(reference, outputs(&Backend::int8(), in_int8, 3)).into_iter().fold(0.0, f32::max)
        });
        // Leaving out the two channels that are in a second lane shows beside the rounding.
        assert!(mistake > 1.5 * rounding, "{rounding} {mistake}");
        rounding
    });
    assert!(rounding.iter().sum::<f32>() / 3.0 < 0.06, "{rounding:?}");
}

#[test]
fn a_grown_net_gives_the_same_outputs() {
    let (model, mut rng) = (Model::trained(), Random::seed_from_u64(1));
    let shape = Shape { blocks: model.shape.blocks + 2, channels: model.shape.channels + 16 };
    let grown = model.grown(shape, true, &mut rng);
    assert_eq!(grown.shape, shape);
    let [before, after] = [&model, &grown].map(|model| outputs(&exact(), model, 0));
    let most = if cfg!(feature = "torch") { 0.01 } else { 0.08 };
    assert!(gaps(before, after).iter().all(|&gap| gap < most));
}

#[test]
fn a_net_in_the_newest_design_gives_the_same_outputs_until_it_learns_to_read_the_terms() {
    let mut model = Model::trained();
    model.terms.size = "13".parse().unwrap();
    let mut newer = model.in_design(&crate::model::DESIGNS[0]).unwrap();
    assert_eq!(outputs(&exact(), &newer, 0), outputs(&exact(), &model, 0));
    assert_eq!(newer.in_design(model.design), None);

    let weights = newer.arrays.len() - 2;
    newer.arrays[weights]
        .values
        .iter_mut()
        .enumerate()
        .for_each(|(at, it)| *it = (at % 7) as f32 / 3.0 - 1.0);
    assert!(gaps(outputs(&exact(), &model, 0), outputs(&exact(), &newer, 0))[0] > 0.1);
    #[cfg(feature = "torch")]
    assert_int8_agrees_with_tch(&newer);
}

/// The most exact backend of this build.
fn exact() -> Backend {
    #[cfg(feature = "torch")]
    return through_tch(Precision::Fp32);
    #[cfg(not(feature = "torch"))]
    return Backend::int8();
}

#[test]
fn only_a_symmetric_net_likes_the_same_moves_on_a_turned_board() {
    for symmetric in [true, false] {
        let model = Model::for_test("9", 2, 20, symmetric);
        let [[first, ..], [second, ..]] = [0, 5].map(|turn| outputs(&exact(), &model, turn));
        assert_eq!(gap(&first, &second) < 0.1, symmetric);
    }
}

#[test]
fn the_cache_changes_no_search_and_holds_nothing_of_older_weights() {
    let model = Model::for_test("5", 1, 8, false);
    let game = Game::new(model.terms.size, model.terms.rules);
    let search_with = |batcher: &mut Batcher| {
        let mut search = Search::new(SearchConfig::default(), &game, Scoring::default(), 0);
        search.set_budget(Budget::Puct { visits: 30 });
        while !batcher.gather(&mut search, 0, 7, 1) {
            batcher.submit();
            batcher.collect(|_, leaf, evaluation| search.answer(leaf, evaluation)).unwrap();
        }
        (search.choice(), batcher.take_work().evaluations)
    };
    let net = LoadedNet::new(&Backend::int8(), model.clone(), 1).unwrap();
    let (mut cached, (choice, evaluations)) =
        (net.batcher(1 << 16), search_with(&mut net.batcher(0)));
    assert_eq!(
        [search_with(&mut cached), search_with(&mut cached)],
        [(choice, evaluations), (choice, 0)]
    );

    net.update(Model { steps: 1, ..model });
    assert_eq!(search_with(&mut cached).1, evaluations);
}

#[test]
fn a_device_is_named_as_it_prints() {
    for name in ["cpu", "cuda:3", "mps", "simulated:500,20"] {
        let DeviceChoice::Given(device) = name.parse().unwrap() else { panic!("{name}") };
        assert_eq!(device.to_string(), name);
    }
    for wrong in ["tpu", "cuda:", "cuda:-1", "cpu:0", "simulated:5", "simulated:1,9999999"] {
        assert!(wrong.parse::<DeviceChoice>().is_err(), "{wrong}");
    }
}

#[test]
fn a_t4_is_not_given_bf16() {
    let formats = [6, 7, 8, 9].map(|capability| Precision::of_card(capability).to_string());
    assert_eq!(formats, ["fp32", "fp16", "bf16", "bf16"]);
}
