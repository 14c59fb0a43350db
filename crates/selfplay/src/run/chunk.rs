//! A file of games: its name, and its checksum.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, ensure};
use prost::Message;
use tianyuan_rules::Size;
use tianyuan_service::proto::{self, GameChunk, SelfPlayGame};

use super::exchange::Sources;
use crate::{NewerFormat, Terms};

const FORMAT_VERSION: u32 = 1;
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
    /// Their search targets.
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
    /// The board and rules of every game in it, and the komi that theirs vary around.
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
    let samples: usize = games.iter().map(|game| game.targets.len()).sum();
    format!("{:013}-{checksum:08x}-{}-{samples}.pb", now.max(u128::from(then) + 1), games.len())
}

pub fn decode(bytes: &[u8]) -> anyhow::Result<Chunk> {
    let chunk = GameChunk::decode(bytes)?;
    let checked = &bytes[..bytes.len().saturating_sub(CHECKSUM_BYTES)];
    ensure!(chunk.checksum == Some(crc32fast::hash(checked)), "its checksum does not match");
    ensure!(chunk.format_version == FORMAT_VERSION, NewerFormat::version(chunk.format_version));
    let terms = chunk.terms.context("it has no terms")?;
    let terms = Terms {
        size: Size::new(terms.width as usize, terms.height as usize)?,
        rules: terms.rules.context("it has no rules")?.name.parse()?,
        komi: terms.komi.try_into()?,
    };
    Ok(Chunk { terms, games: chunk.games, sources: chunk.sources })
}
