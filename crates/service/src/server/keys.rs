//! API keys.

use std::collections::HashMap;
use std::sync::{Arc, RwLock};

use anyhow::{Context, bail, ensure};
use http::HeaderMap;
use http::header::AUTHORIZATION;
use sha2::{Digest, Sha256};

use super::quota::Quota;

const SHORTEST_KEY: usize = 16;
const POISONED: &str = "a swap does not panic";

/// A key's hash, so that the time of a comparison says nothing of the key.
pub(super) type KeyHash = [u8; 32];

/// Each with its own limits. Its clones share them.
#[derive(Clone, Default)]
pub(super) struct Keys(Arc<RwLock<HashMap<KeyHash, Quota>>>);

/// What a request has shown.
pub(super) enum Shown {
    Nothing,
    Wrong,
    Key(KeyHash, Quota),
}

impl Keys {
    /// Replaces them all, unless one is malformed, and returns their number. Each is `KEY`, and then
    /// perhaps `rate=N` and `calls=N`.
    pub fn set(&self, text: &str) -> anyhow::Result<usize> {
        let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
        let entries = lines.flat_map(|line| line.split(',')).filter(|it| !it.trim().is_empty());
        let keys = (1..).zip(entries).map(|(number, entry)| parse(number, entry));
        let keys: HashMap<_, _> = keys.collect::<anyhow::Result<_>>()?;
        let count = keys.len();
        *self.0.write().expect(POISONED) = keys;
        Ok(count)
    }

    pub fn has(&self, hash: &KeyHash) -> bool {
        self.0.read().expect(POISONED).contains_key(hash)
    }

    pub fn find(&self, headers: &HeaderMap) -> Shown {
        let bearer =
            headers.get(AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked(7));
        let bearer = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer "));
        let given =
            [bearer.map(|(_, key)| key), headers.get("x-api-key").map(|key| key.as_bytes())];
        let (keys, mut shown) = (self.0.read().expect(POISONED), Shown::Nothing);
        for key in given.into_iter().flatten() {
            let hash = Sha256::digest(key.trim_ascii()).into();
            match keys.get(&hash) {
                Some(&quota) => return Shown::Key(hash, quota),
                None => shown = Shown::Wrong,
            }
        }
        shown
    }
}

/// No error quotes the entry, any word of which may be part of a key.
fn parse(number: usize, entry: &str) -> anyhow::Result<(KeyHash, Quota)> {
    let rule = || {
        format!("API key {number} must be at least {SHORTEST_KEY} ASCII characters, without spaces")
    };
    let (mut words, mut quota) = (entry.split_whitespace(), Quota::default());
    let key = words.next().unwrap_or_default();
    ensure!(key.len() >= SHORTEST_KEY && key.bytes().all(|byte| byte.is_ascii_graphic()), rule());
    for word in words {
        let (limit, value) = match word.split_once('=') {
            Some(("rate", value)) => (&mut quota.rate, value),
            Some(("calls", value)) => (&mut quota.calls, value),
            _ => bail!("{}. Only rate=N and calls=N may follow it", rule()),
        };
        let value = value.parse().ok().filter(|&value| value > 0);
        *limit = Some(
            value.with_context(|| format!("a limit of API key {number} is no number above 0"))?,
        );
    }
    Ok((Sha256::digest(key).into(), quota))
}
