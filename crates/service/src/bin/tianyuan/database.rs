//! `tianyuan backup` and `tianyuan restore`, and the flag that they share with `serve`.

use std::path::PathBuf;

use anyhow::{Context, anyhow};
use tianyuan_service::server::{self, Copied, Database};
use tianyuan_service::telemetry;

use crate::Exit;

#[derive(clap::Args)]
pub struct DatabaseFlag {
    /// Where games are stored: a SQLite file, or postgres://USER:PASSWORD@HOST/NAME [default: tianyuan.db]
    #[arg(long, env = "TIANYUAN_DB", value_name = "URL", hide_env_values = true)]
    db: Option<String>,
}

impl DatabaseFlag {
    /// Parsed here, since clap would repeat a wrong value, password and all.
    pub fn parse(&self) -> anyhow::Result<Database> {
        self.db
            .as_deref()
            .unwrap_or("tianyuan.db")
            .parse()
            .map_err(|error| anyhow!("--db: {error}"))
    }

    pub fn is_given(&self) -> bool {
        self.db.is_some()
    }
}

#[derive(clap::Args)]
pub struct Backup {
    /// The backup, which is a SQLite database whatever --db is
    file: PathBuf,
    #[command(flatten)]
    database: DatabaseFlag,
    /// Leave out the games that are damaged, instead of failing
    #[arg(long)]
    skip_damaged: bool,
}

impl Backup {
    #[tokio::main(flavor = "current_thread")]
    pub async fn write(self) -> anyhow::Result<Exit> {
        telemetry::start_logs(false);
        let (database, file) = (self.database.parse()?, self.file.display());
        let copied = server::back_up(&database, &self.file, self.skip_damaged).await;
        Ok(report(copied.with_context(|| format!("cannot back up {database}"))?, &file))
    }

    #[tokio::main(flavor = "current_thread")]
    pub async fn restore(self) -> anyhow::Result<Exit> {
        telemetry::start_logs(false);
        let database = self.database.parse()?;
        let copied = server::restore(&self.file, &database, self.skip_damaged).await;
        Ok(report(copied.with_context(|| format!("cannot restore {database}"))?, &database))
    }
}

fn report(Copied { games, skipped, replaced }: Copied, target: &dyn std::fmt::Display) -> Exit {
    skipped.iter().for_each(|game| eprintln!("left out: game {game}"));
    println!(
        "{games} {} checked and written to {target}",
        if games == 1 { "game" } else { "games" }
    );
    replaced.inspect(|old| println!("the database that was there is now {}", old.display()));
    Exit::Success
}
