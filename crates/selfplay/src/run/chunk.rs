//! A file of games: its name, and its checksum.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::ensure;
use prost::Message;
use tianyuan_service::proto::{GameChunk, SelfPlayGame, Terms};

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

pub fn encode(game: GameConfig, games: &[SelfPlayGame]) -> (String, Vec<u8>) {
    let terms = Some(Terms::new(game.size, &game.rules, game.komi, 0));
    let mut bytes =
        GameChunk { format_version: FORMAT_VERSION, terms, games: games.into(), checksum: None }
            .encode_to_vec();
    let checksum = crc32fast::hash(&bytes);
    // Two encoded messages in a row read as one.
    bytes.extend(GameChunk { checksum: Some(checksum), ..GameChunk::default() }.encode_to_vec());

    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis();
    let samples: usize = games.iter().map(|game| game.targets.len()).sum();
    (format!("{now:013}-{checksum:08x}-{}-{samples}.pb", games.len()), bytes)
}

pub fn decode(bytes: &[u8]) -> anyhow::Result<Vec<SelfPlayGame>> {
    let chunk = GameChunk::decode(bytes)?;
    let checked = &bytes[..bytes.len().saturating_sub(CHECKSUM_BYTES)];
    ensure!(chunk.checksum == Some(crc32fast::hash(checked)), "its checksum does not match");
    let version = chunk.format_version;
    ensure!(
        version == FORMAT_VERSION,
        "it has format version {version}, which needs a newer Tianyuan"
    );
    Ok(chunk.games)
}
