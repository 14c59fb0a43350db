//! Where a net runs.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, bail};

use super::Costs;

/// It reads and prints as `--device` takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    /// `cpu`.
    Cpu,
    /// `cuda`, or `cuda:N` for one card among several.
    Cuda(usize),
    /// `mps`: Apple's GPU.
    Mps,
    /// `simulated`, or `simulated:LAUNCH,POSITION` with its costs in microseconds. It takes a GPU's
    /// path and the time that it is told to, and answers in int8.
    Simulated(Costs),
}

/// A device, or `auto`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceChoice {
    /// CUDA if it is there, else the CPU.
    Auto,
    /// This one, or an error.
    Given(Device),
}

impl Device {
    /// Whether it wants large batches, and works while the CPU goes on.
    pub fn is_queued(self) -> bool {
        matches!(self, Device::Cuda(_) | Device::Simulated(_))
    }
}

impl FromStr for DeviceChoice {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<DeviceChoice> {
        let (name, detail) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        Ok(DeviceChoice::Given(match (name, detail) {
            ("auto", None) => return Ok(DeviceChoice::Auto),
            ("cpu", None) => Device::Cpu,
            ("mps", None) => Device::Mps,
            ("cuda", card) => Device::Cuda(
                card.map_or(Ok(0), str::parse).ok().context("write cuda:N, counting from 0")?,
            ),
            ("simulated", costs) => Device::Simulated(costs.map_or(Ok(Costs::USUAL), str::parse)?),
            _ => bail!("write auto, cpu, cuda, cuda:N, mps or simulated"),
        }))
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Device::Cpu => f.write_str("cpu"),
            Device::Cuda(card) => write!(f, "cuda:{card}"),
            Device::Mps => f.write_str("mps"),
            Device::Simulated(costs) => write!(f, "simulated:{costs}"),
        }
    }
}
