//! A run's `games/`, and `held-out/`, whose games are never trained on.

use anyhow::Context;
use tianyuan_service::proto::SelfPlayGame;

use super::chunk::{self, Chunk, ChunkName};
use super::{Run, Sources};
use crate::{NewerFormat, Terms};

const GAMES: &str = "games";
const HELD_OUT: &str = "held-out";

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
        self.store.put(&format!("{GAMES}/{name}"), bytes).map(|()| name)
    }

    /// Oldest first.
    pub fn chunks(&self) -> anyhow::Result<Vec<ChunkName>> {
        Ok(self.store.list(GAMES)?.into_iter().filter_map(ChunkName::parse).collect())
    }

    /// None for a damaged chunk, which is named in a warning. A store that fails is an error.
    pub fn read_chunk(&self, chunk: &ChunkName) -> anyhow::Result<Option<Chunk>> {
        self.read_games(format!("{GAMES}/{}", chunk.file))
    }

    /// Stores games that are only for measuring a net.
    pub fn hold_out(&self, terms: Terms, games: &[SelfPlayGame]) -> anyhow::Result<()> {
        let (bytes, checksum) = chunk::encode(terms, games, &Sources::new());
        self.store.put(&format!("{HELD_OUT}/{}", chunk::name(games, checksum, "")), bytes)
    }

    /// All such games, oldest first.
    pub fn held_out(&self) -> anyhow::Result<Vec<SelfPlayGame>> {
        let mut games = Vec::new();
        for name in self.store.list(HELD_OUT)?.into_iter().filter_map(ChunkName::parse) {
            games.extend(
                self.read_games(format!("{HELD_OUT}/{}", name.file))?
                    .into_iter()
                    .flat_map(|it| it.games),
            );
        }
        Ok(games)
    }

    fn read_games(&self, key: String) -> anyhow::Result<Option<Chunk>> {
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
                self.store.delete([format!("{GAMES}/{}", chunk.file)])?;
            }
            newer_samples += chunk.samples;
        }
        Ok(())
    }
}
