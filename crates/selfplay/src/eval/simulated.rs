//! A device that is not there, for trying the GPU's path without one.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;

use super::int8::Int8Network;
use super::usage::Meter;
use super::{Batch, Network, Weights};

/// The time that a simulated device takes for a batch. It works on one at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Costs {
    /// For any batch.
    pub launch: Duration,
    /// For each position in it.
    pub position: Duration,
}

impl Costs {
    pub(super) const USUAL: Costs =
        Costs { launch: Duration::from_millis(1), position: Duration::from_micros(200) };
}

impl FromStr for Costs {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Costs> {
        let micros = |text: &str| text.parse().ok().filter(|&it| it <= 1_000_000);
        let read = text.split_once(',').and_then(|(a, b)| micros(a).zip(micros(b)));
        let (launch, position) =
            read.context("write simulated:LAUNCH,POSITION, in whole microseconds up to a million")?;
        Ok(Costs {
            launch: Duration::from_micros(launch),
            position: Duration::from_micros(position),
        })
    }
}

impl fmt::Display for Costs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.launch.as_micros(), self.position.as_micros())
    }
}

/// One stream of a simulated device.
pub struct SimulatedNetwork {
    pub costs: Costs,
    pub meter: Arc<Meter>,
    pub network: Int8Network,
}

impl Network for SimulatedNetwork {
    fn run(&mut self, weights: &Arc<Weights>, batches: &mut [Batch]) -> anyhow::Result<()> {
        let positions: usize = batches.iter().map(|batch| batch.inputs.len()).sum();
        let end = self.meter.reserve(self.costs.launch + self.costs.position * positions as u32);
        self.network.run(weights, batches)?;
        std::thread::sleep(end.saturating_duration_since(Instant::now()));
        Ok(())
    }
}
