//! The designs of net, by name.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Graph, residual};
use crate::features::{Encoder, Tactical};

/// What a net sees, and its layers at any depth and width.
pub struct Design {
    /// The `architecture` in a model's file.
    pub name: &'static str,
    /// What it sees.
    pub encoder: &'static dyn Encoder,
    /// Adds its layers, with so many blocks, to an empty graph.
    pub build: fn(&mut Graph, usize),
}

/// Those that a model's file may name. A new run takes the first, unless `net.design` names another.
pub static DESIGNS: [Design; 3] = [
    Design { name: "residual-2", encoder: &Tactical, build: residual::build_with_terms },
    Design { name: "residual-1", encoder: &Tactical, build: residual::build },
    Design { name: "plain-1", encoder: &Tactical, build: residual::build_plain },
];

impl Design {
    /// Its layers and parameters.
    pub fn graph(&self, shape: Shape) -> Graph {
        let mut graph = Graph::new(self.encoder.planes(), shape.channels);
        (self.build)(&mut graph, shape.blocks);
        graph
    }
}

impl PartialEq for Design {
    fn eq(&self, other: &Design) -> bool {
        self.name == other.name
    }
}

impl Serialize for Design {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.name.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for &'static Design {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        let unknown = || de::Error::custom(format!("{name} is none of {DESIGNS:?}"));
        DESIGNS.iter().find(|design| design.name == name).ok_or_else(unknown)
    }
}

impl fmt::Debug for Design {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// A net's depth and width. It prints as `6x32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The residual blocks.
    pub blocks: usize,
    /// The trunk's channels.
    pub channels: usize,
}

impl Shape {
    /// The depths that a net may have.
    pub const BLOCKS: RangeInclusive<usize> = 1..=64;
    /// The widths that it may have.
    pub const CHANNELS: RangeInclusive<usize> = 8..=512;

    /// The smallest shape that holds both.
    pub fn covering(self, other: Shape) -> Shape {
        Shape { blocks: self.blocks.max(other.blocks), channels: self.channels.max(other.channels) }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.blocks, self.channels)
    }
}
