//! Where the net runs, and in which number format.

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use tch::{Cuda, Device, Kind};

use super::int8::Int8Network;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum DeviceChoice {
    /// CUDA if it is there, else the CPU
    Auto,
    Cpu,
    Cuda,
    /// Apple's GPU
    Mps,
}

/// The format of activations. Weights are trained in fp32 either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    Auto,
    Fp32,
    Bf16,
}

/// What runs the net for a search. Training always goes through tch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Inference {
    /// int8 on a CPU with AVX2 or AVX-512, else tch
    Auto,
    Tch,
    /// Always on the CPU
    Int8,
}

// Of every command that plays with a finished model. Clap would show a doc comment as help.
#[derive(clap::Args)]
pub struct BackendFlags {
    /// Where the net runs
    #[arg(long, env = "TIANYUAN_DEVICE", default_value = "cpu")]
    device: DeviceChoice,
    /// What runs it
    #[arg(long, env = "TIANYUAN_INFERENCE", default_value = "auto")]
    inference: Inference,
}

impl BackendFlags {
    pub fn choose(&self) -> anyhow::Result<Backend> {
        Backend::choose(self.device, Precision::Fp32, self.inference)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Backend {
    pub int8: bool,
    pub device: Device,
    pub kind: Kind,
}

impl Backend {
    pub fn choose(
        choice: DeviceChoice,
        precision: Precision,
        inference: Inference,
    ) -> anyhow::Result<Backend> {
        let device = match choice {
            DeviceChoice::Auto => Device::cuda_if_available(),
            DeviceChoice::Cpu => Device::Cpu,
            DeviceChoice::Cuda => {
                ensure!(Cuda::is_available(), "--device cuda: {}", why_no_cuda());
                Device::Cuda(0)
            }
            DeviceChoice::Mps => {
                ensure!(
                    tch::utils::has_mps(),
                    "--device mps: this machine or this libtorch has no MPS"
                );
                Device::Mps
            }
        };
        if choice == DeviceChoice::Auto && device == Device::Cpu && has_nvidia_gpu() {
            tracing::warn!("this machine has an NVIDIA GPU, but {}: using the CPU", why_no_cuda());
        }
        let bf16 = match precision {
            Precision::Auto => device.is_cuda() || device == Device::Cpu && cpu_has_bf16(),
            Precision::Fp32 => false,
            Precision::Bf16 => true,
        };
        let int8 = match inference {
            // MPS is not safe from several threads, so it is left to the learner.
            Inference::Auto if device == Device::Mps => true,
            Inference::Auto => device == Device::Cpu && Int8Network::is_quick_here(),
            Inference::Tch => false,
            Inference::Int8 => true,
        };
        Ok(Backend { int8, device, kind: if bf16 { Kind::BFloat16 } else { Kind::Float } })
    }
}

/// Once glibc has seen so large a block freed, it stops handing smaller ones back to the system, which
/// would cost a training step a tenth of its time in page faults.
pub fn keep_freed_memory() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}

/// Sets how many threads libtorch may use for the calling thread's work.
pub fn use_threads(threads: usize) {
    // A thread's first call copies the process-wide number, which would undo what is set here.
    tch::get_num_threads();
    tch::set_num_threads(threads as i32);
}

fn has_nvidia_gpu() -> bool {
    std::path::Path::new("/dev/nvidiactl").exists()
}

fn why_no_cuda() -> &'static str {
    if tch::utils::has_cudart() {
        "CUDA finds no GPU that it can use (is the driver too old?)"
    } else {
        "this program was built with a libtorch without CUDA (set LIBTORCH to one with it, and build again)"
    }
}

fn cpu_has_bf16() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    return false;
}
