//! The layers of a net of some depth and width.

use std::fmt;
use std::ops::RangeInclusive;

use super::PLANES;

/// The features of each point that are pooled for the value, and the units that judge them.
pub const FEATURES: usize = 32;
const HIDDEN: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub blocks: usize,
    pub channels: usize,
}

/// How a parameter is trained.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A 3×3 convolution of the trunk.
    Convolution,
    Weight,
    Bias,
}

/// What a layer reads or writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The trunk's channels.
    Trunk,
    /// Units that turn with the board, as the trunk's do.
    Turning(usize),
    Units(usize),
}

pub struct Parameter {
    pub name: String,
    /// As in PyTorch: `[out, in, height, width]`, `[out, in]` or `[out]`.
    pub shape: Vec<usize>,
    pub role: Role,
    /// Its output, and its input.
    pub sides: [Side; 2],
    /// Its starting standard deviation, times the root of its fan-in.
    pub gain: f32,
}

impl Parameter {
    /// Whether it reads only the outputs of a ReLU, and writes the input of one. The mean of each
    /// unit's weights is then left alone, since it would move the unit's input all one way.
    pub fn is_centered(&self) -> bool {
        self.role != Role::Bias
            && ["blocks", "features", "hidden"].iter().any(|it| self.name.starts_with(it))
    }

    /// Whether it adds to the trunk.
    pub fn ends_block(&self) -> bool {
        self.name.contains("second")
    }
}

impl Shape {
    pub const BLOCKS: RangeInclusive<usize> = 1..=64;
    pub const CHANNELS: RangeInclusive<usize> = 8..=512;

    /// Every second block adds a bias made from the whole board.
    pub fn is_pooled(block: usize) -> bool {
        block % 2 == 1
    }

    /// The smallest shape that holds both.
    pub fn covering(self, other: Shape) -> Shape {
        Shape { blocks: self.blocks.max(other.blocks), channels: self.channels.max(other.channels) }
    }

    /// Each layer's weight and then its bias, in the order of the forward pass.
    pub fn parameters(self) -> Vec<Parameter> {
        use Side::{Trunk, Turning, Units};
        let mut parameters = Vec::new();
        let mut layer = |name: &str, sides: [Side; 2], role: Role, gain: f32| {
            let widths = sides.map(|side| {
                if let Units(units) | Turning(units) = side { units } else { self.channels }
            });
            let window: &[usize] = if role == Role::Convolution { &[3, 3] } else { &[] };
            let shape = [&widths, window].concat();
            parameters.push(Parameter { name: format!("{name}.weight"), shape, role, sides, gain });
            parameters.push(Parameter {
                name: format!("{name}.bias"),
                shape: vec![widths[0]],
                role: Role::Bias,
                sides: [sides[0], Units(1)],
                gain: 0.0,
            });
        };
        layer("stem", [Trunk, Units(PLANES.count())], Role::Convolution, 1.4);
        for block in 0..self.blocks {
            layer(&format!("blocks.{block}.first"), [Trunk; 2], Role::Convolution, 1.4);
            if Shape::is_pooled(block) {
                layer(&format!("blocks.{block}.pool"), [Trunk; 2], Role::Weight, 0.5);
            }
            // Starting small keeps a trunk without normalisation stable.
            layer(&format!("blocks.{block}.second"), [Trunk; 2], Role::Convolution, 0.3);
        }
        layer("points", [Units(3), Trunk], Role::Weight, 0.5);
        layer("features", [Turning(FEATURES), Trunk], Role::Weight, 1.4);
        layer("hidden", [Units(HIDDEN), Turning(FEATURES + 1)], Role::Weight, 1.4);
        layer("scalars", [Units(3), Units(HIDDEN)], Role::Weight, 0.1);
        parameters
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.blocks, self.channels)
    }
}
