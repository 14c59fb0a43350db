//! A net apart from any device: its design, its weights and its file.
//!
//! A [`Design`] is an encoder and one list of [`Layer`]s, which both backends run. `docs/training.md`
//! says how to add one, under "Changing the net".

mod archive;
mod coverage;
mod design;
mod file;
mod layers;
mod orbits;
mod residual;
mod weights;

pub use archive::{Archive, Array};
pub use coverage::Coverage;
pub use design::{DESIGNS, Design, Shape};
pub use layers::{
    Affine, Graph, LEAST_POWER, LEAST_VARIANCE, Layer, Map, Parameter, Place, Role, Side, lead_unit,
};
pub use orbits::orbits;

use crate::{MixedTerms, Terms};

/// A net. It runs on any board, but knows the terms that it was trained under.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    /// Its encoder and its layers.
    pub design: &'static Design,
    /// Its depth and width.
    pub shape: Shape,
    /// The first of those of its run.
    pub terms: Terms,
    /// All those of its run.
    pub coverage: Coverage,
    /// The training steps behind it.
    pub steps: u64,
    /// In the order of [`Graph::parameters`].
    pub arrays: Vec<Array>,
}

impl Model {
    /// The model that is part of the program. It plays every board from 7×7 to 19×19, under any rules.
    pub fn built_in() -> Model {
        Model::decode(include_bytes!("../../models/mixed.safetensors")).expect("a test reads it")
    }

    /// The same net, as one of a run with these terms.
    pub fn under(self, terms: &MixedTerms) -> Model {
        Model { terms: terms.first(), coverage: Coverage::of(terms), ..self }
    }

    /// Its layers and parameters.
    pub fn graph(&self) -> Graph {
        self.design.graph(self.shape)
    }
}

#[cfg(test)]
impl Model {
    /// A trained `residual-1`, which stays as it is when the built-in model is trained further.
    pub(crate) fn trained() -> Model {
        Model::decode(include_bytes!("../../models/9x9.safetensors")).unwrap()
    }

    pub(crate) fn for_test(size: &str, blocks: usize, channels: usize, symmetric: bool) -> Model {
        let terms = Terms { size: size.parse().unwrap(), ..Model::built_in().terms };
        let mut rng = <crate::Random as rand::SeedableRng>::seed_from_u64(1);
        Model::random(&DESIGNS[0], Shape { blocks, channels }, terms, symmetric, &mut rng)
    }
}
