//! Flags that several commands share.

use tianyuan_selfplay::eval::{Backend, Device, DeviceChoice, Inference, Precision};
use tianyuan_selfplay::play::Style;
use tianyuan_selfplay::search::{MOST_LEAVES, SearchConfig};
use tianyuan_selfplay::train::parse_assignments;
use toml::Table;

pub const DEVICE_HELP: &str = "Where the net runs: auto, which is CUDA if it is there; cpu; cuda, or \
    cuda:N for one card among several; mps; or simulated, which takes a GPU's path without one";

/// The most leaves that one search has out on a device, unless a flag says otherwise.
const USUAL_LEAVES: usize = 32;

// Of every command that plays with a finished model. Clap would show a doc comment as help.
#[derive(clap::Args)]
pub struct PlayFlags {
    #[arg(long, env = "TIANYUAN_DEVICE", default_value = "cpu", help = DEVICE_HELP)]
    device: DeviceChoice,
    /// What runs it
    #[arg(long, env = "TIANYUAN_INFERENCE", default_value = "auto")]
    inference: Inference,
    /// Positions of one search that are evaluated at once [default: 1 on a CPU, up to 32 on a GPU]
    #[arg(long, env = "TIANYUAN_LEAVES", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=MOST_LEAVES as i64))]
    leaves: Option<u16>,
    /// Change a constant of the search, such as c_puct=1.5. Repeat it, or separate several by commas
    #[arg(long, env = "TIANYUAN_SEARCH", value_name = "KEY=VALUE", value_parser = parse_assignments)]
    search: Vec<Table>,
}

impl PlayFlags {
    pub fn backend(&self) -> anyhow::Result<Backend> {
        // On a CPU, tch is there as the reference.
        let device = self.device.find()?;
        let precision =
            if matches!(device, Device::Cuda(_)) { Precision::Auto } else { Precision::Fp32 };
        Backend::choose(DeviceChoice::Given(device), precision, self.inference)
    }

    /// `wanted` is how many leaves of each search would keep a device busy.
    pub fn style(&self, backend: &Backend, wanted: usize) -> anyhow::Result<Style> {
        let search = SearchConfig::with(self.search.clone().into_iter().flatten().collect())?;
        let usual = if backend.is_queued() { wanted.min(USUAL_LEAVES) } else { 1 };
        Ok(Style { search, leaves: self.leaves.map_or(usual, usize::from) })
    }
}
