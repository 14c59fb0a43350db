//! `tianyuan-selfplay review`.

mod annotate;
mod katrain;
mod text;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, anyhow, bail, ensure};
use futures::{StreamExt, TryStreamExt};
use indicatif::ProgressBar;
use tianyuan_rules::{Points, Record, Rules, sgf};
use tianyuan_selfplay::eval::LoadedNet;
use tianyuan_selfplay::play::MOST_VISITS;
use tianyuan_selfplay::train::open_model;
use tianyuan_selfplay::{run, threads};
use tianyuan_service::server::{self, Reviews};
use tianyuan_service::tonic::Status;
use tianyuan_service::tonic::transport::{Endpoint, Uri};
use tianyuan_service::{EngineClient, file, proto};

use super::engine::{Effort, ModelEngine, REVIEW_VISITS, name_of};
use super::flags::PlayFlags;
use super::output::write;

#[derive(clap::Args)]
pub struct Review {
    /// An SGF, GIB, NGF or UGF file, or - for standard input
    file: PathBuf,
    /// Which game of a collection, from 1
    #[arg(long, value_name = "N")]
    game: Option<u32>,
    /// The rules, instead of the file's
    #[arg(long, value_name = "NAME")]
    rules: Option<Rules>,
    /// The komi, instead of the file's
    #[arg(long, allow_negative_numbers = true)]
    komi: Option<Points>,
    /// A model file, or a run [default: the built-in model]
    #[arg(long, value_name = "FILE_OR_RUN", value_parser = run::location)]
    model: Option<PathBuf>,
    /// Have this server review it instead, such as a `tianyuan serve` with KataGo behind it
    #[arg(long, value_name = "URL", value_parser = server::plain_url, conflicts_with = "model")]
    engine: Option<Uri>,
    /// Positions to look at for each move [default: 100, or the server's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_VISITS)))]
    visits: Option<u32>,
    /// How many of the worst moves to print
    #[arg(long, value_name = "N", default_value_t = 10)]
    worst: usize,
    /// Print every move instead, each as one line of JSON
    #[arg(long)]
    json: bool,
    /// Also write the game with its review to this new file, for Sabaki, KaTrain or any viewer
    #[arg(long, value_name = "OUT")]
    sgf: Option<PathBuf>,
    /// The threads that search [default: one a core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    #[command(flatten)]
    play: PlayFlags,
}

fn cause(status: Status) -> anyhow::Error {
    anyhow!("{}", status.message())
}

impl Review {
    pub fn run(self) -> anyhow::Result<()> {
        let name = self.file.display();
        if let Some(out) = &self.sgf {
            ensure!(!out.exists(), "{} is there already: name a new file", out.display());
            let folder = out.parent().filter(|it| !it.as_os_str().is_empty() && !it.is_dir());
            ensure!(folder.is_none(), "cannot write {}: its folder is not there", out.display());
        }
        let bytes =
            file::read_or_stdin(&self.file).with_context(|| format!("cannot read {name}"))?;
        ensure!(!bytes.is_empty(), "{name} is empty");
        let game = proto::Game {
            sgf_bytes: bytes,
            sgf_game: self.game,
            rules: self.rules.as_ref().map(sgf::rules_name).unwrap_or_default(),
            options: self.rules.as_ref().map(Into::into),
            komi: self.komi.map(Points::to_f64),
            ..Default::default()
        };
        let record =
            Record::try_from(&game).map_err(|error| anyhow!("{name}: {}", error.message()))?;
        let (visits, ownership) = (self.visits, self.sgf.is_some());
        let request =
            proto::ReviewRequest { game: Some(game), visits, ownership, ..Default::default() };
        // A run's store has a runtime of its own, so the model is read outside this one.
        let engine = self.engine.is_none().then(|| self.own_engine()).transpose()?;
        let (head, moves) =
            tokio::runtime::Runtime::new()?.block_on(self.gather(engine, request))?;
        if !self.json {
            text::print(&head, &moves, self.worst)?;
        }
        if let Some(out) = &self.sgf {
            write(out, annotate::write(record, &head, &moves)?)?;
        }
        match head.illegal {
            Some(illegal) => bail!("{name} is reviewed only in part: {}", illegal.message),
            None => Ok(()),
        }
    }

    fn own_engine(&self) -> anyhow::Result<ModelEngine> {
        let backend = self.play.backend()?;
        let style = self.play.style(&backend, usize::MAX)?;
        let capacity = threads(self.threads) * style.leaves.div_ceil(2);
        let net = LoadedNet::new(&backend, open_model(self.model.as_deref())?, capacity)?;
        let effort = Effort {
            style,
            visits: REVIEW_VISITS,
            review_visits: REVIEW_VISITS,
            visit_limit: MOST_VISITS,
        };
        let (built_in, name) = (net.clone(), name_of(self.model.as_deref()));
        Ok(ModelEngine { served: (Box::new(move || net.clone()), name), built_in, effort })
    }

    async fn start(
        &self,
        engine: Option<ModelEngine>,
        request: proto::ReviewRequest,
    ) -> anyhow::Result<Reviews> {
        if let Some(engine) = engine {
            return server::review(engine, &request, threads(self.threads)).await.map_err(cause);
        }
        let url = self.engine.clone().context("it has no engine")?;
        let channel = Endpoint::from(url.clone()).connect().await;
        let mut client = EngineClient::new(channel.with_context(|| format!("cannot reach {url}"))?);
        Ok(client.review(request).await.map_err(cause)?.into_inner().boxed())
    }

    /// The first answer, and the start and each move. It prints JSON as it comes.
    async fn gather(
        &self,
        engine: Option<ModelEngine>,
        request: proto::ReviewRequest,
    ) -> anyhow::Result<(proto::ReviewResponse, Vec<proto::ReviewedMove>)> {
        let mut answers = self.start(engine, request).await?.map_err(cause);
        let (head, mut moves) = (answers.try_next().await?.context("no answer came")?, Vec::new());
        head.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        let progress = if self.json {
            ProgressBar::hidden()
        } else {
            ProgressBar::new(head.move_count.into())
        };
        while let Some(reviewed) = answers.try_next().await?.and_then(|answer| answer.r#move) {
            if self.json && reviewed.move_number > 0 {
                writeln!(io::stdout(), "{}", text::json(&reviewed, &head.model))?;
            }
            progress.set_position(reviewed.move_number.into());
            moves.push(reviewed);
        }
        progress.finish_and_clear();
        Ok((head, moves))
    }
}
