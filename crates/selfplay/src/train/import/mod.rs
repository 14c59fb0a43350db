//! Adds game records, or another run's games, to a run.

mod record;

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{io, thread};

use tianyuan_rules::sgf;
use tianyuan_service::file;
use tianyuan_service::proto::SelfPlayGame;

use super::models::read_stored;
use super::{Settings, open_run};
use crate::run::{Run, Sources, in_s3};
use crate::{StoredGame, Terms};

/// The games of one stored file, and the most that a stop can cost.
const CHUNK_GAMES: usize = 1000;

/// One call of import.
pub struct Import {
    /// The run, which is made if it is not there.
    pub run: PathBuf,
    /// Files, folders of them, and other runs.
    pub paths: Vec<PathBuf>,
    /// Of each other run, only so many of the newest games are taken.
    pub last: Option<u64>,
    /// The share of the games that are kept for measuring, and never trained on.
    pub held_out: f64,
    /// Whether finished games are counted, which is nearly all of the work.
    pub counts: bool,
    /// The threads that read and count the records.
    pub threads: usize,
}

/// What became of the games.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Imported {
    /// Those that were added for training.
    pub games: u64,
    /// Their positions.
    pub samples: u64,
    /// Those of them whose owners and lead are known.
    pub counted: u64,
    /// Those that were added for measuring.
    pub held_out: u64,
    /// Those that the run had already.
    pub duplicates: u64,
    /// The games and files that could not be used. Each is named in a warning.
    pub left_out: u64,
}

impl Import {
    /// Doing it again adds nothing, so a call that was stopped can be repeated.
    pub fn run(&self) -> anyhow::Result<Imported> {
        let is_new = Run::settings(&self.run)?.is_none();
        let config = read_stored(&self.run)?
            .map_or_else(|| Settings::default().for_new_run(false), |it| Ok(it.config))?;
        let run = &Run::claim(&self.run)?;
        if is_new {
            run.write_settings("")?;
        }
        let mut known = HashSet::from_iter(run.held_out()?.iter().map(fingerprint));
        for chunk in run.last_games(u64::MAX)? {
            known.extend(chunk?.games.iter().map(fingerprint));
        }
        let mut writer = Writer {
            run,
            terms: config.game.first(),
            held_out_share: self.held_out,
            known: known.clone(),
            last_chunk: run.chunks()?.pop().map(|chunk| chunk.file).unwrap_or_default(),
            waiting: Default::default(),
            totals: Imported::default(),
        };
        for path in &self.paths {
            if is_run(path) {
                let (source, _) = open_run(path)?;
                for chunk in source.last_games(self.last.unwrap_or(u64::MAX))? {
                    chunk?.games.into_iter().try_for_each(|game| writer.add(Ok(game)))?;
                }
                source.held_out()?.into_iter().try_for_each(|game| writer.add(Ok(game)))?;
            } else {
                self.read_records(file::find(path), &known, &mut writer)?;
            }
        }
        writer.flush().map(|()| writer.totals)
    }

    /// Threads take the files in turn, and their games are stored in the order of the files.
    fn read_records(
        &self,
        files: Vec<(PathBuf, io::Result<()>)>,
        known: &HashSet<u64>,
        writer: &mut Writer<'_>,
    ) -> anyhow::Result<()> {
        let is_counted = &|game: &_| self.counts && !known.contains(&fingerprint(game));
        thread::scope(|scope| {
            let spawn = |first| {
                let ((sender, receiver), files) = (mpsc::sync_channel(64), &files);
                let mut own = files.iter().skip(first).step_by(self.threads);
                scope.spawn(move || {
                    own.try_for_each(|(path, found)| {
                        sender.send(read_file(path, found, is_counted))
                    })
                });
                receiver
            };
            let readers: Vec<_> = (0..self.threads).map(spawn).collect();
            let in_order = readers.iter().cycle().map_while(|reader| reader.recv().ok());
            in_order.flatten().try_for_each(|game| writer.add(game))
        })
    }
}

fn is_run(path: &Path) -> bool {
    in_s3(path).is_some() || path.join("config.toml").is_file() && path.join("games").is_dir()
}

/// Each game, or why it is left out.
fn read_file(
    path: &Path,
    found: &io::Result<()>,
    is_counted: &impl Fn(&SelfPlayGame) -> bool,
) -> Vec<Result<SelfPlayGame, String>> {
    let read = found
        .as_ref()
        .map_err(io::Error::to_string)
        .and_then(|()| file::read_or_stdin(path).map_err(|error| error.to_string()));
    let bytes = match read {
        Ok(bytes) => bytes,
        Err(cause) => return vec![Err(format!("{path:?} is left out: {cause}"))],
    };
    let convert = |record: Result<_, sgf::SgfError>| {
        let record: tianyuan_rules::Record = record?;
        let replay = record.replay();
        let mut game = record::without_count(&record, &replay)?;
        if is_counted(&game) {
            record::add_count(&mut game, &record, &replay);
        }
        anyhow::Ok(game)
    };
    let games = (1..).zip(sgf::read(&bytes).map(convert));
    games
        .map(|(number, game)| {
            game.map_err(|cause| format!("game {number} of {path:?} is left out: {cause}"))
        })
        .collect()
}

fn fingerprint(game: &SelfPlayGame) -> u64 {
    let SelfPlayGame {
        width,
        height,
        handicap_stones,
        packed_moves,
        rules,
        komi,
        model_steps,
        is_record,
        ..
    } = game;
    let facts = (
        width,
        height,
        handicap_stones,
        packed_moves,
        rules,
        komi.to_bits(),
        model_steps,
        is_record,
    );
    foldhash::quality::FixedState::default().hash_one(facts)
}

struct Writer<'a> {
    run: &'a Run,
    terms: Terms,
    held_out_share: f64,
    known: HashSet<u64>,
    last_chunk: String,
    /// The games for training, and those that are held out.
    waiting: [Vec<SelfPlayGame>; 2],
    totals: Imported,
}

impl Writer<'_> {
    fn add(&mut self, game: Result<SelfPlayGame, String>) -> anyhow::Result<()> {
        let totals = &mut self.totals;
        match game {
            Err(cause) => {
                tracing::warn!("{cause}");
                totals.left_out += 1;
            }
            Ok(game) if !self.known.insert(fingerprint(&game)) => totals.duplicates += 1,
            Ok(game) if lot(&game) < self.held_out_share => {
                totals.held_out += 1;
                self.waiting[1].push(game);
            }
            Ok(game) => {
                totals.games += 1;
                totals.samples += game.sample_count() as u64;
                totals.counted += u64::from(!game.owners.is_empty());
                self.waiting[0].push(game);
            }
        }
        if self.waiting.iter().any(|games| games.len() >= CHUNK_GAMES) {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> anyhow::Result<()> {
        let [games, held_out] = std::mem::take(&mut self.waiting);
        if !games.is_empty() {
            self.last_chunk =
                self.run.write_games(self.terms, &games, &Sources::new(), &self.last_chunk)?;
            tracing::info!(games = self.totals.games, "stored");
        }
        if held_out.is_empty() { Ok(()) } else { self.run.hold_out(self.terms, &held_out) }
    }
}

/// From 0 to 1. It depends only on the moves, so every run holds out the same games.
fn lot(game: &SelfPlayGame) -> f64 {
    let bytes = Vec::from_iter(game.packed_moves.iter().flat_map(|action| action.to_le_bytes()));
    f64::from(crc32fast::hash(&bytes)) / 2f64.powi(32)
}
