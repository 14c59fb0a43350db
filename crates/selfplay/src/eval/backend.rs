//! What runs a net, where, and in which number format.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::usage::Meter;
use super::{Device, DeviceChoice, Usage, int8};

/// The format of activations in tch. Weights are trained in fp32 whatever it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// The quickest that the device has.
    Auto,
    /// Single precision.
    Fp32,
    /// Half the bits, with the same range.
    Bf16,
    /// Half the bits, for searches. Gradients would underflow, so the learner stays in fp32.
    Fp16,
}

impl Precision {
    /// The quickest on an NVIDIA card of this major compute capability. bf16 convolutions reach cuDNN
    /// only from 8, and the tensor cores of 7 (V100, T4) take fp16.
    pub fn of_card(capability: u32) -> Precision {
        match capability {
            8.. => Precision::Bf16,
            7 => Precision::Fp16,
            _ => Precision::Fp32,
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What runs the net for a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Inference {
    /// int8 on a CPU with AVX2 or AVX-512, else tch
    Auto,
    /// libtorch, on the device
    Tch,
    /// Always on the CPU
    Int8,
}

/// A device and a way to use it, with nothing left to choose. Its clones share one record of use.
#[derive(Clone)]
pub struct Backend {
    /// The learner's, and the search's unless that is in int8.
    pub device: Device,
    /// Never `Auto`.
    pub precision: Precision,
    /// Whether searches run the net in int8, on their own threads.
    pub int8: bool,
    /// Whether the learner finds its gradient in int8 too, and not through tch.
    pub trains_in_int8: bool,
    pub(super) meter: Arc<Meter>,
}

impl Backend {
    /// int8 on the CPU, which every build has.
    pub fn int8() -> Backend {
        let (precision, meter) = (Precision::Fp32, Arc::default());
        Backend { device: Device::Cpu, precision, int8: true, trains_in_int8: true, meter }
    }

    /// Settles each `auto`, and refuses what this machine or this build does not have.
    pub fn choose(
        choice: DeviceChoice,
        precision: Precision,
        inference: Inference,
    ) -> anyhow::Result<Backend> {
        let device = choice.find()?;
        let int8 = match (inference, device) {
            (Inference::Int8, _) => true,
            (Inference::Tch, _) => Backend::need_torch("inference by tch").map(|()| false)?,
            (Inference::Auto, Device::Cpu) => int8::is_quick_here() || !cfg!(feature = "torch"),
            // MPS is not safe from several threads, so it is left to the learner.
            (Inference::Auto, _) => device == Device::Mps,
        };
        let trains_in_int8 = int8 && device == Device::Cpu && precision == Precision::Auto;
        let precision = if precision == Precision::Auto { quickest(device) } else { precision };
        Ok(Backend { device, precision, int8, trains_in_int8, meter: Arc::default() })
    }

    /// An error, in a build without the `torch` feature, that names what needs it.
    pub fn need_torch(what: &str) -> anyhow::Result<()> {
        anyhow::ensure!(
            cfg!(feature = "torch"),
            "{what} needs libtorch, and this program was built without it (--no-default-features)"
        );
        Ok(())
    }

    /// Whether searches send their batches to a device's queue.
    pub fn is_queued(&self) -> bool {
        self.device.is_queued() && !self.int8
    }

    /// What the device has done for searches so far. Nothing, unless they are queued.
    pub fn usage(&self) -> Usage {
        self.meter.read()
    }
}

impl DeviceChoice {
    /// The device, if this machine and this build have it.
    pub fn find(self) -> anyhow::Result<Device> {
        match self {
            DeviceChoice::Given(device @ (Device::Cpu | Device::Simulated(_))) => Ok(device),
            #[cfg(feature = "torch")]
            choice => super::torch::find_gpu(choice),
            #[cfg(not(feature = "torch"))]
            DeviceChoice::Auto => Ok(Device::Cpu),
            #[cfg(not(feature = "torch"))]
            DeviceChoice::Given(device) => {
                Backend::need_torch(&format!("--device {device}")).map(|()| device)
            }
        }
    }
}

fn quickest(device: Device) -> Precision {
    match device {
        #[cfg(feature = "torch")]
        Device::Cuda(card) => super::torch::quickest_on_card(card),
        #[cfg(target_arch = "x86_64")]
        Device::Cpu | Device::Simulated(_) if is_x86_feature_detected!("avx512bf16") => {
            Precision::Bf16
        }
        _ => Precision::Fp32,
    }
}
