//! Where a net's weights come from: chance, or a smaller net.

use rand::RngExt;

use super::{Array, Design, Model, Parameter, Place, Shape, Side, orbits};
use crate::{Random, Terms};

/// The scale at which a new channel of the trunk starts. At 0 it would get no gradient.
const NEW_CHANNEL_SCALE: f32 = 0.03;
/// Rounding moves tied weights apart by far less than this share of their size, and a few untied
/// steps by more.
const TIE_TOLERANCE: f64 = 2e-3;

impl Model {
    /// If `symmetric`, the weights of each [orbit](orbits) are equal.
    pub fn random(
        design: &'static Design,
        shape: Shape,
        terms: Terms,
        symmetric: bool,
        rng: &mut Random,
    ) -> Model {
        let array = |parameter: Parameter| {
            let fan_in = parameter.fan_in();
            let bound = parameter.gain * (3.0 / fan_in as f32).sqrt();
            let mut values: Vec<f32> =
                (0..parameter.count()).map(|_| bound * rng.random_range(-1.0f32..1.0)).collect();
            if symmetric {
                values = orbits(&parameter).into_iter().map(|first| values[first]).collect();
            }
            for unit in values.chunks_mut(fan_in).filter(|_| parameter.is_centered()) {
                let mean = unit.iter().sum::<f32>() / fan_in as f32;
                unit.iter_mut().for_each(|value| *value -= mean);
            }
            Array { shape: parameter.shape, values }
        };
        let arrays = design.graph(shape).parameters.into_iter().map(array).collect();
        Model {
            design,
            shape,
            terms,
            coverage: super::Coverage::of(&terms.into()),
            steps: 0,
            arrays,
        }
    }

    /// A net of at least this shape that gives the same outputs, to about a hundredth. Its new blocks
    /// and channels are random, but nothing reads them until training finds a use for them.
    pub fn grown(&self, shape: Shape, symmetric: bool, rng: &mut Random) -> Model {
        let shape = shape.covering(self.shape);
        let random = Model::random(self.design, shape, self.terms, symmetric, rng);
        let (mut grown, known) = (
            Model { steps: self.steps, coverage: self.coverage, ..random },
            self.to_archive().arrays,
        );
        // The heads see the trunk divided by its mean size, which small new channels lower.
        let dilution = (self.shape.channels as f32 / shape.channels as f32).sqrt();
        for (parameter, array) in grown.graph().parameters.iter().zip(&mut grown.arrays) {
            let Some(old) = known.get(&parameter.name) else {
                if parameter.place == Place::BlockEnd {
                    array.values.fill(0.0);
                }
                continue;
            };
            if matches!(parameter.place, Place::Stem | Place::BlockEnd) {
                array.values.iter_mut().for_each(|value| *value *= NEW_CHANNEL_SCALE);
            }
            let is_head =
                matches!(parameter.sides, [Side::Units(_) | Side::Turning(_), Side::Trunk]);
            let gain = if is_head { dilution } else { 1.0 };
            let new_rows = array.values.chunks_exact_mut(parameter.fan_in());
            for (new, old) in new_rows.zip(old.values.chunks_exact(old.shape[1..].iter().product()))
            {
                new.fill(0.0);
                new.iter_mut().zip(old).for_each(|(new, old)| *new = gain * old);
            }
        }
        grown
    }

    /// The same net in another design, if that only adds parameters which start at zero.
    pub fn in_design(&self, design: &'static Design) -> Option<Model> {
        let mut known = self.to_archive().arrays;
        let array = |parameter: Parameter| {
            let zeros =
                || Array { values: vec![0.0; parameter.count()], shape: parameter.shape.clone() };
            let array =
                known.remove(&parameter.name).or_else(|| (parameter.gain == 0.0).then(zeros))?;
            (array.shape == parameter.shape).then_some(array)
        };
        let arrays =
            design.graph(self.shape).parameters.into_iter().map(array).collect::<Option<_>>()?;
        let sees_alike = design.encoder.name() == self.design.encoder.name();
        (sees_alike && known.is_empty()).then_some(Model { design, arrays, ..*self })
    }

    /// Whether its weights are tied, so that it sees a turned board as the same board.
    pub fn is_symmetric(&self) -> bool {
        let (mut gaps, mut sizes) = (0.0, 0.0);
        for (parameter, Array { values, .. }) in self.graph().parameters.iter().zip(&self.arrays) {
            for (&value, first) in values.iter().zip(orbits(parameter)) {
                gaps += f64::from(value - values[first]).powi(2);
                sizes += f64::from(value).powi(2);
            }
        }
        gaps <= TIE_TOLERANCE.powi(2) * sizes
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn tied_weights_are_told_from_untied_ones() {
        let (trained, mut rng) = (Model::built_in(), Random::seed_from_u64(1));
        assert!(trained.is_symmetric());
        for symmetric in [true, false] {
            assert_eq!(Model::for_test("5", 1, 8, symmetric).is_symmetric(), symmetric);
            let grown = trained.grown(Shape { blocks: 9, channels: 48 }, symmetric, &mut rng);
            assert_eq!(grown.is_symmetric(), symmetric);
        }
    }
}
