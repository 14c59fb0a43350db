//! A net on a CPU, with 8-bit convolutions, tuned for small nets. tch is the reference that it is held to.

#[cfg(feature = "torch")]
pub mod backward;
mod grid;
mod kernel;
mod lanes;
mod pass;
mod quantized;
mod rounding;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use quantized::Quantized;

use std::collections::HashMap;
use std::sync::Arc;

use tianyuan_rules::Size;

use super::{Batch, Network, Weights};
use pass::Pass;

/// Whether this machine has the instructions that make it faster than tch.
pub fn is_quick_here() -> bool {
    #[cfg(target_arch = "x86_64")]
    return fearless_simd::Level::new().as_avx2().is_some();
    #[cfg(not(target_arch = "x86_64"))]
    return false;
}

#[derive(Default)]
pub struct Int8Network {
    passes: HashMap<Size, Pass>,
}

impl Network for Int8Network {
    fn run(&mut self, weights: &Arc<Weights>, batches: &mut [Batch]) -> anyhow::Result<()> {
        let net = weights.quantized();
        self.passes.retain(|_, pass| pass.fits(net));
        for Batch { inputs, outputs } in batches {
            let pass =
                self.passes.entry(inputs.size).or_insert_with(|| Pass::new(inputs.size, net));
            let length = Batch::row_length(inputs.size);
            outputs.resize(inputs.len() * length, 0.0);
            for (index, row) in outputs.chunks_exact_mut(length).enumerate() {
                pass.load(inputs, index);
                pass.run(net, &net.layers, (inputs, index), row);
            }
        }
        Ok(())
    }
}
