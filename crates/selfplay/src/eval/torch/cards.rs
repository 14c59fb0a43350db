//! The GPUs of this machine.

use anyhow::{bail, ensure};
use tch::Cuda;

use super::ffi::compute_capability;
use crate::eval::{Device, DeviceChoice, Precision};

/// The GPU that was asked for, or for `auto` the first card, or else the CPU.
pub fn find_gpu(choice: DeviceChoice) -> anyhow::Result<Device> {
    let cards = Cuda::device_count() as usize;
    let DeviceChoice::Given(device) = choice else {
        if cards == 0 && std::path::Path::new("/dev/nvidiactl").exists() {
            tracing::warn!("this machine has an NVIDIA GPU, but {}: using the CPU", why_no_cuda());
        }
        return Ok(if cards == 0 { Device::Cpu } else { Device::Cuda(0) });
    };
    match device {
        Device::Cuda(_) if cards == 0 => bail!("--device {device}: {}", why_no_cuda()),
        Device::Cuda(card) => {
            ensure!(card < cards, "--device {device}: the last card is cuda:{}", cards - 1)
        }
        Device::Mps => {
            ensure!(tch::utils::has_mps(), "--device mps: this machine or this libtorch has no MPS")
        }
        Device::Cpu | Device::Simulated(_) => {}
    }
    Ok(device)
}

pub fn quickest_on_card(card: usize) -> Precision {
    compute_capability(card).map(Precision::of_card).unwrap_or_else(|error| {
        tracing::warn!(
            "cannot tell which number formats cuda:{card} has, so it uses fp32: {error}"
        );
        Precision::Fp32
    })
}

fn why_no_cuda() -> &'static str {
    if tch::utils::has_cudart() {
        "CUDA finds no GPU that it can use (is the driver too old?)"
    } else {
        "this program was built with a libtorch without CUDA (set LIBTORCH to one with it, and build again)"
    }
}
