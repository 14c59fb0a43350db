//! A file of games: its name, and its checksum.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, ensure};
use prost::Message;
use tianyuan_rules::Size;
use tianyuan_service::proto::{self, GameChunk, SelfPlayGame};

use super::exchange::Sources;
use crate::{NewerFormat, StoredGame, Terms};

const FORMAT_VERSION: u32 = 2;
/// The checksum's tag and its four bytes.
const CHECKSUM_BYTES: usize = 5;

/// A chunk is named `MILLISECONDS-CHECKSUM-GAMES-SAMPLES.pb`, so that a listing alone gives the order
/// of the games and the run's totals.
#[derive(Clone, Debug)]
pub struct ChunkName {
    /// The whole name.
    pub file: String,
    /// The games in it.
    pub games: u64,
    /// The positions that they give to learn from.
    pub samples: u64,
    /// Its size.
    pub bytes: u64,
}

impl ChunkName {
    pub(super) fn parse((file, bytes): (String, u64)) -> Option<ChunkName> {
        let mut fields =
            file.strip_suffix(".pb")?.split('-').skip(2).map(|field| field.parse::<u32>().ok());
        let (games, samples) = (fields.next()??.into(), fields.next()??.into());
        Some(ChunkName { file, games, samples, bytes })
    }
}

/// The contents of a file of games.
pub struct Chunk {
    /// The first terms of the run that it was written for. Each game has its own.
    pub terms: Terms,
    /// Oldest first.
    pub games: Vec<SelfPlayGame>,
    /// The workers whose files went into it.
    pub sources: Sources,
}

/// The bytes, and their checksum.
pub fn encode(terms: Terms, games: &[SelfPlayGame], sources: &Sources) -> (Vec<u8>, u32) {
    let terms = Some(proto::Terms::new(terms.size, &terms.rules, terms.komi, 0));
    let (games, sources) = (games.into(), sources.clone());
    let mut bytes =
        GameChunk { format_version: FORMAT_VERSION, terms, games, sources, checksum: None }
            .encode_to_vec();
    let checksum = crc32fast::hash(&bytes);
    // Two encoded messages in a row read as one.
    bytes.extend(GameChunk { checksum: Some(checksum), ..GameChunk::default() }.encode_to_vec());
    (bytes, checksum)
}

/// A name that sorts after the last, even if this machine's clock is behind the one that wrote that.
pub fn name(games: &[SelfPlayGame], checksum: u32, last: &str) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
    let then = last.split('-').next().and_then(|time| time.parse::<u64>().ok()).unwrap_or(0);
    let samples: usize = games.iter().map(StoredGame::sample_count).sum();
    format!("{:013}-{checksum:08x}-{}-{samples}.pb", now.max(u128::from(then) + 1), games.len())
}

pub fn decode(bytes: &[u8]) -> anyhow::Result<Chunk> {
    let mut chunk = GameChunk::decode(bytes)?;
    let checked = &bytes[..bytes.len().saturating_sub(CHECKSUM_BYTES)];
    ensure!(chunk.checksum == Some(crc32fast::hash(checked)), "its checksum does not match");
    ensure!(
        (1..=FORMAT_VERSION).contains(&chunk.format_version),
        NewerFormat::version(chunk.format_version)
    );
    let terms = chunk.terms.context("it has no terms")?;
    let terms = Terms {
        size: Size::new(terms.width as usize, terms.height as usize)?,
        rules: terms.rules.context("it has no rules")?.name.parse()?,
        komi: terms.komi.try_into()?,
    };
    if chunk.format_version == 1 {
        let SelfPlayGame { width, height, rules, .. } = SelfPlayGame::under(terms);
        for game in &mut chunk.games {
            (game.width, game.height, game.rules, game.counted_by_area) =
                (width, height, rules.clone(), true);
        }
    }
    Ok(Chunk { terms, games: chunk.games, sources: chunk.sources })
}
