//! Pre-activation residual blocks, with sums over chains and whole-board biases.

use super::Layer::*;
use super::Side::{Trunk, Turning, Units};
use super::{Graph, Map, Place, Role};
use crate::features::TERMS;

/// The features of each point that are pooled for the value, and the units that judge them.
const FEATURES: usize = 32;
const HIDDEN: usize = 64;
/// The channels that are summed over chains. None of them points in a direction.
const CHAIN_CHANNELS: usize = 6;

/// `residual-2` adds a bias from the rules and the board to the stem of `residual-1`. It starts at zero.
pub fn build_with_terms(graph: &mut Graph, blocks: usize) {
    build(graph, blocks);
    let Convolution(.., trunk) = graph.layers[0] else { unreachable!("the stem comes first") };
    let terms = graph.affine("terms", [Trunk, Units(TERMS)], (Role::Weight, Place::Stem), 0.0);
    graph.layers.splice(1..1, [ReadTerms, Dense(terms, false), GlobalBias(trunk)]);
}

/// `residual-1`, which is told only the komi.
pub fn build(graph: &mut Graph, blocks: usize) {
    tower(graph, blocks, false);
}

/// `plain-1`, for comparison. As in AlphaZero, its blocks are only convolutions, and its value is not
/// counted from the ownership.
pub fn build_plain(graph: &mut Graph, blocks: usize) {
    tower(graph, blocks, true);
}

fn tower(graph: &mut Graph, blocks: usize, is_plain: bool) {
    let (window, dense) = (|place| (Role::Convolution, place), |place| (Role::Weight, place));
    let (planes, channels) = (graph.widths[Map::INPUT.0], graph.channels);
    let (trunk, inner, features) = (graph.map(channels), graph.map(channels), graph.map(FEATURES));

    let stem = graph.affine("stem", [Trunk, Units(planes)], window(Place::Stem), 1.4);
    graph.layers.push(Convolution(stem, Map::INPUT, trunk));
    for block in 0..blocks {
        let name = |part| format!("blocks.{block}.{part}");
        let first = graph.affine(&name("first"), [Trunk; 2], window(Place::Inner), 1.4);
        graph.layers.push(Convolution(first, trunk, inner));
        if block % 2 == 1 && !is_plain {
            let pool = graph.affine(&name("pool"), [Trunk; 2], dense(Place::Inner), 0.5);
            graph.layers.extend([GlobalPool(inner), Dense(pool, false), GlobalBias(inner)]);
        }
        // Starting small keeps a trunk without normalisation stable.
        let second = graph.affine(&name("second"), [Trunk; 2], window(Place::BlockEnd), 0.3);
        graph.layers.push(Watch(Some(inner)));
        graph.layers.extend((!is_plain).then_some(ChainSum(inner, CHAIN_CHANNELS)));
        graph.layers.push(Residual(second, inner, trunk));
    }

    let points = graph.affine("points", [Units(3), Trunk], dense(Place::Output), 0.5);
    let pooled = graph.affine("features", [Turning(FEATURES), Trunk], dense(Place::Inner), 1.4);
    let summary = Turning(FEATURES + usize::from(!is_plain));
    let hidden = graph.affine("hidden", [Units(HIDDEN), summary], dense(Place::Inner), 1.4);
    let scalars = graph.affine("scalars", [Units(3), Units(HIDDEN)], dense(Place::Output), 0.1);
    graph.layers.extend([
        RmsNorm(trunk, 2.0),
        PointHead(points, trunk),
        Convolution(pooled, trunk, features),
        GlobalPool(features),
    ]);
    graph.layers.extend((!is_plain).then_some(CountLead));
    let value = ValueHead(if is_plain { 1.0 } else { 0.3 });
    graph.layers.extend([Dense(hidden, false), Watch(None), Dense(scalars, true), value]);
}
