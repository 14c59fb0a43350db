//! `tianyuan-selfplay gtp`.

use std::path::PathBuf;

use tianyuan_rules::Rules;
use tianyuan_selfplay::eval::LoadedNet;
use tianyuan_selfplay::play::{MOST_VISITS, Player};
use tianyuan_selfplay::train::open_model;
use tianyuan_selfplay::{gtp, run};
use tianyuan_service::telemetry;

use super::flags::PlayFlags;

#[derive(clap::Args)]
pub struct Gtp {
    /// A model file, or a run for its newest model [default: the built-in model]
    #[arg(long, env = "TIANYUAN_MODEL", value_name = "FILE_OR_RUN", value_parser = run::location)]
    model: Option<PathBuf>,
    /// Positions to look at for each move; fewer if the clock is short. 1 is no search [default: 400, or with a clock as many as it allows]
    #[arg(long, env = "TIANYUAN_VISITS", value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_VISITS)))]
    visits: Option<u32>,
    /// The rules to play by [default: those that the controller or a loaded file names, or else the model's]
    #[arg(long, env = "TIANYUAN_RULES", value_name = "NAME")]
    rules: Option<Rules>,
    /// Play every game to its end
    #[arg(long, env = "TIANYUAN_NO_RESIGN", value_parser = clap::builder::BoolishValueParser::new())]
    no_resign: bool,
    /// What to answer to `name`. Lizzie asks for the lead and the ownership only of one that starts with KataGo
    #[arg(long, env = "TIANYUAN_GTP_NAME", value_name = "TEXT", default_value = "Tianyuan", value_parser = one_line)]
    gtp_name: String,
    /// What to answer to `version`. Lizzie warns of one below 0.15
    #[arg(long, env = "TIANYUAN_GTP_VERSION", value_name = "TEXT", default_value = env!("CARGO_PKG_VERSION"), value_parser = one_line)]
    gtp_version: String,
    /// Seeds the symmetries under which the net sees positions
    #[arg(long, env = "TIANYUAN_SEED", value_name = "S", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    play: PlayFlags,
}

fn one_line(text: &str) -> anyhow::Result<String> {
    anyhow::ensure!(!text.contains(char::is_control), "it must be one line of plain text");
    Ok(text.into())
}

impl Gtp {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let (model, backend) = (open_model(self.model.as_deref())?, self.play.backend()?);
        let options = gtp::Options {
            terms: model.terms,
            keeps_size: false,
            rules: self.rules,
            visits: self.visits,
            may_resign: !self.no_resign,
            name: self.gtp_name,
            version: self.gtp_version,
        };
        let style = self.play.style(&backend, usize::MAX)?;
        let net = LoadedNet::new(&backend, model, style.leaves.div_ceil(2))?;
        gtp::serve(Player::new(&net, style, self.seed), options)
    }
}
