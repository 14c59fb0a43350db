//! A run's `games/`.

use anyhow::Context;
use tianyuan_rules::{Color, Points, Position, Record};
use tianyuan_service::proto::SelfPlayGame;

use super::chunk::{self, Chunk, ChunkName};
use super::{Run, Sources};
use crate::{NewerFormat, Terms};

impl Run {
    /// Writes the chunk that follows `last`, and returns its name.
    pub fn write_games(
        &self,
        terms: Terms,
        games: &[SelfPlayGame],
        sources: &Sources,
        last: &str,
    ) -> anyhow::Result<String> {
        let (bytes, checksum) = chunk::encode(terms, games, sources);
        let name = chunk::name(games, checksum, last);
        self.store.put(&format!("games/{name}"), bytes).map(|()| name)
    }

    /// Oldest first.
    pub fn chunks(&self) -> anyhow::Result<Vec<ChunkName>> {
        Ok(self.store.list("games")?.into_iter().filter_map(ChunkName::parse).collect())
    }

    /// None for a damaged chunk, which is named in a warning. A store that fails is an error.
    pub fn read_chunk(&self, chunk: &ChunkName) -> anyhow::Result<Option<Chunk>> {
        let key = format!("games/{}", chunk.file);
        match self.store.get(&key)?.context("it is gone").and_then(|it| chunk::decode(&it)) {
            Ok(chunk) => Ok(Some(chunk)),
            Err(error) if error.is::<NewerFormat>() => {
                Err(error.context(format!("cannot read {key}")))
            }
            Err(error) => {
                tracing::warn!("{key} is damaged, and is left out: {error:#}");
                Ok(None)
            }
        }
    }

    /// The chunks of the newest games, oldest first, with no game more. Each is read as it is wanted.
    pub fn last_games(
        &self,
        count: u64,
    ) -> anyhow::Result<impl Iterator<Item = anyhow::Result<Chunk>>> {
        let chunks = self.chunks()?;
        let mut unwanted =
            chunks.iter().map(|chunk| chunk.games).sum::<u64>().saturating_sub(count);
        Ok(chunks.into_iter().filter_map(move |name| {
            let skipped = unwanted.min(name.games);
            unwanted -= skipped;
            let read = (skipped < name.games).then(|| self.read_chunk(&name).transpose())??;
            Some(read.map(|chunk| Chunk {
                games: chunk.games.into_iter().skip(skipped as usize).collect(),
                ..chunk
            }))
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

/// A stored game as a record, with its komi and its result.
pub fn to_record(game: &SelfPlayGame, terms: Terms) -> anyhow::Result<Record> {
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
