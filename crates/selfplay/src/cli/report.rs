//! `tianyuan-selfplay report`.

use std::io::{self, Write};
use std::path::PathBuf;

use tianyuan_selfplay::report;
use tianyuan_selfplay::run::{self, Run};
use tianyuan_service::telemetry;

use super::output;

#[derive(clap::Args)]
pub struct Report {
    /// The runs: folders, or s3://BUCKET/PREFIX. Several are drawn on the same charts
    #[arg(value_name = "RUN", value_parser = run::location, required_unless_present = "run")]
    runs: Vec<PathBuf>,
    /// The run, if none is named as an argument
    #[arg(long, env = "TIANYUAN_RUN", value_name = "DIR_OR_URL", value_parser = run::location)]
    run: Option<PathBuf>,
    /// Where to write the page [default: report.html in the run, or for several runs comparison.html here]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Report {
    pub fn run(self) -> anyhow::Result<()> {
        telemetry::start_logs(false);
        let runs = if self.runs.is_empty() { Vec::from_iter(self.run) } else { self.runs };
        let page = report::draw(&runs)?;
        let path = if let (None, [only]) = (&self.out, &runs[..]) {
            let run = Run::open(only)?;
            run.write_report(page).map(|()| run.report_path())?
        } else {
            let out = self.out.unwrap_or("comparison.html".into());
            output::write(&out, page).map(|()| out)?
        };
        Ok(writeln!(io::stdout(), "{}", path.display())?)
    }
}
