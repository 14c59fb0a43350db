//! Inference on a CPU, tuned for small nets. tch is the reference that it is held to.

mod grid;
mod kernel;
mod layers;
mod pass;
mod rounding;
#[cfg(target_arch = "x86_64")]
mod x86;

use fearless_simd::{Level, dispatch};
use tianyuan_rules::Size;

use super::evaluator::Network;
use super::{Model, PLANES};
use layers::Layers;
use pass::Pass;

pub struct Int8Network {
    layers: Layers,
    pass: Pass,
}

impl Int8Network {
    pub fn new(model: &Model) -> Int8Network {
        let layers = Layers::of(model);
        Int8Network { pass: Pass::new(model.game.size, &layers), layers }
    }

    /// Whether this machine has the instructions that make it faster than tch.
    pub fn is_quick_here() -> bool {
        #[cfg(target_arch = "x86_64")]
        return Level::new().as_avx2().is_some();
        #[cfg(not(target_arch = "x86_64"))]
        return false;
    }
}

impl Network for Int8Network {
    fn run(&mut self, size: Size, planes: &[u8], rows: &mut Vec<f32>) {
        if !self.pass.fits(size, &self.layers) {
            self.pass = Pass::new(size, &self.layers);
        }
        rows.clear();
        for planes in planes.chunks_exact(PLANES.values(size)) {
            dispatch!(Level::new(), simd => self.pass.run(simd, &self.layers, planes));
            for part in [&self.pass.logits, &self.pass.scalars, &self.pass.ownership] {
                rows.extend_from_slice(part);
            }
        }
    }
}
