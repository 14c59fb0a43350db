//! A run's `games/`.

use anyhow::Context;
use tianyuan_rules::{Color, Points, Position, Record};
use tianyuan_service::proto::{GameChunk, SelfPlayGame};

use super::chunk::{self, ChunkName};
use super::{Run, Sources};
use crate::config::GameConfig;

impl Run {
    /// Writes the chunk that follows `last`, and returns its name.
    pub fn write_games(
        &self,
        game: GameConfig,
        games: &[SelfPlayGame],
        sources: &Sources,
        last: &str,
    ) -> anyhow::Result<String> {
        let (bytes, checksum) = chunk::encode(game, games, sources);
        let name = chunk::name(games, checksum, last);
        self.store.put(&format!("games/{name}"), bytes).map(|()| name)
    }

    /// Oldest first.
    pub fn chunks(&self) -> anyhow::Result<Vec<ChunkName>> {
        Ok(self.store.list("games")?.into_iter().filter_map(ChunkName::parse).collect())
    }

    /// A damaged chunk is named in a warning, and is empty. A store that fails is an error.
    pub fn read_chunk(&self, chunk: &ChunkName) -> anyhow::Result<GameChunk> {
        let bytes = self.store.get(&format!("games/{}", chunk.file))?.context("it is gone");
        Ok(bytes.and_then(|it| chunk::decode(&it)).unwrap_or_else(|error| {
            tracing::warn!("games/{} is damaged, and is left out: {error:#}", chunk.file);
            GameChunk::default()
        }))
    }

    fn read_games(&self, chunk: &ChunkName) -> Vec<SelfPlayGame> {
        let warn = |error: &anyhow::Error| tracing::warn!("a chunk is left out: {error:#}");
        self.read_chunk(chunk).inspect_err(warn).unwrap_or_default().games
    }

    /// The newest games, oldest first. Chunks are read as the games are wanted.
    pub fn last_games(&self, count: u64) -> anyhow::Result<impl Iterator<Item = SelfPlayGame>> {
        let chunks = self.chunks()?;
        let mut unwanted =
            chunks.iter().map(|chunk| chunk.games).sum::<u64>().saturating_sub(count);
        Ok(chunks.into_iter().flat_map(move |chunk| {
            let skipped = unwanted.min(chunk.games);
            unwanted -= skipped;
            let games = if skipped < chunk.games { self.read_games(&chunk) } else { Vec::new() };
            games.into_iter().skip(skipped as usize)
        }))
    }

    /// Deletes the oldest chunks until the rest fit, but none that holds any of the newest samples.
    pub fn prune_games(&self, most_bytes: u64, kept_samples: u64) -> anyhow::Result<()> {
        let (mut bytes, mut newer_samples) = (0, 0);
        for chunk in self.chunks()?.iter().rev() {
            bytes += chunk.bytes;
            if bytes > most_bytes && newer_samples >= kept_samples {
                self.store.delete([format!("games/{}", chunk.file)])?;
            }
            newer_samples += chunk.samples;
        }
        Ok(())
    }
}

pub fn to_record(game: &SelfPlayGame, terms: GameConfig) -> anyhow::Result<Record> {
    let mut record = Record::new(Position::new(terms.size));
    for (&action, color) in game.packed_moves.iter().zip(Color::BOTH.into_iter().cycle()) {
        let mv = terms.size.decode(action as usize).context("a move is off the board")?;
        record.moves.push((color, mv));
    }
    record.rules = Some(terms.rules);
    record.komi = Some(Points::try_from(f64::from(game.komi))?);
    record.result = Some(terms.rules.outcome(Points::try_from(f64::from(game.black_lead))?));
    Ok(record)
}
