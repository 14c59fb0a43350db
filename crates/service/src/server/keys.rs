//! API keys.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::ensure;
use http::HeaderMap;
use http::header::AUTHORIZATION;
use sha2::{Digest, Sha256};

const SHORTEST_KEY: usize = 16;

/// Hashed, so that the time of a comparison says nothing of a key.
#[derive(Clone)]
pub(super) struct Keys(Arc<HashSet<[u8; 32]>>);

impl Keys {
    /// No key at all is an error, so that an empty secret never opens the service.
    pub fn parse(text: &str) -> anyhow::Result<Keys> {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let keys =
            lines.flat_map(|line| line.split(',')).map(str::trim).filter(|key| !key.is_empty());
        let mut hashes = HashSet::new();
        for (number, key) in (1..).zip(keys) {
            ensure!(
                key.len() >= SHORTEST_KEY && key.bytes().all(|byte| byte.is_ascii_graphic()),
                "API key {number} must be at least {SHORTEST_KEY} ASCII characters, without spaces"
            );
            hashes.insert(Sha256::digest(key).into());
        }
        ensure!(!hashes.is_empty(), "API keys were asked for, but none is given");
        Ok(Keys(hashes.into()))
    }

    pub fn is_among(&self, headers: &HeaderMap) -> bool {
        let bearer =
            headers.get(AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked(7));
        let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer "));
        let given =
            [bearer.map(|(_, key)| key), headers.get("x-api-key").map(|key| key.as_bytes())];
        let is_known =
            |key: &[u8]| self.0.contains(&<[u8; 32]>::from(Sha256::digest(key.trim_ascii())));
        given.into_iter().flatten().any(is_known)
    }
}
