//! A file of games: its name, and its checksum.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::ensure;
use prost::Message;
use tianyuan_service::proto::{GameChunk, SelfPlayGame, Terms};

use super::exchange::Sources;
use crate::config::GameConfig;

const FORMAT_VERSION: u32 = 1;
/// The checksum's tag and its four bytes.
const CHECKSUM_BYTES: usize = 5;

/// A chunk is named `MILLISECONDS-CHECKSUM-GAMES-SAMPLES.pb`, so that a listing alone gives the order
/// of the games and the run's totals.
#[derive(Clone, Debug)]
pub struct ChunkName {
    pub file: String,
    pub games: u64,
    pub samples: u64,
    pub bytes: u64,
}

impl ChunkName {
    pub fn parse((file, bytes): (String, u64)) -> Option<ChunkName> {
        let mut fields =
            file.strip_suffix(".pb")?.split('-').skip(2).map(|field| field.parse::<u32>().ok());
        let (games, samples) = (fields.next()??.into(), fields.next()??.into());
        Some(ChunkName { file, games, samples, bytes })
    }
}

/// A whole chunk that a later release wrote.
#[derive(Debug, thiserror::Error)]
#[error("it has format version {0}, which needs a newer Tianyuan")]
pub struct NewerFormat(u32);

pub fn terms(game: GameConfig) -> Terms {
    Terms::new(game.size, &game.rules, game.komi, 0)
}

/// The bytes, and their checksum.
pub fn encode(game: GameConfig, games: &[SelfPlayGame], sources: &Sources) -> (Vec<u8>, u32) {
    let terms = Some(terms(game));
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
    let samples: usize = games.iter().map(|game| game.targets.len()).sum();
    format!("{:013}-{checksum:08x}-{}-{samples}.pb", now.max(u128::from(then) + 1), games.len())
}

pub fn decode(bytes: &[u8]) -> anyhow::Result<GameChunk> {
    let chunk = GameChunk::decode(bytes)?;
    let checked = &bytes[..bytes.len().saturating_sub(CHECKSUM_BYTES)];
    ensure!(chunk.checksum == Some(crc32fast::hash(checked)), "its checksum does not match");
    ensure!(chunk.format_version == FORMAT_VERSION, NewerFormat(chunk.format_version));
    Ok(chunk)
}
