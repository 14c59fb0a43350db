//! The secrets that prove who acts. Only their hashes are kept.

use sha2::{Digest, Sha256};
use tianyuan_rules::Color;
use tianyuan_rules::referee::{Referee, Role, Seat};
use tonic::Status;

use super::id::GameId;
use crate::convert::known;
use crate::server::status::CallError;
use crate::{InvalidField, proto};

/// In the order of their hashes in the store.
pub(super) const HOLDERS: [Role; 3] =
    [Role::Player(Seat::First), Role::Player(Seat::Second), Role::Referee];
/// For a secret that a caller chooses.
const SHORTEST_SECRET: usize = 16;

/// 128 random bits need no salt and no slow hash.
pub(super) type Hash = [u8; 32];

/// A secret that the caller has chosen, if there is one.
pub(super) fn chosen_secret<'a>(
    field: &str,
    text: &'a str,
) -> Result<Option<&'a str>, InvalidField> {
    match text.trim().len() {
        0 => Ok(None),
        SHORTEST_SECRET.. => Ok(Some(text.trim())),
        _ => Err(InvalidField::new(
            field,
            format!("must be at least {SHORTEST_SECRET} random characters, such as a UUID"),
        )),
    }
}

pub(super) fn hash(token: &str) -> Hash {
    Sha256::digest(token.trim()).into()
}

/// A game's tokens. They follow from a secret that is not stored, so a request that has it again
/// gets them again.
pub(super) fn issue(secret: &str, id: GameId) -> [String; 3] {
    [0, 1, 2].map(|holder| hex::encode(&hash(&format!("{holder} {id} {secret}"))[..16]))
}

/// A token in the place of a lost one.
pub(super) fn reissue(secret: &str, id: GameId, holder: Role) -> String {
    issue(&format!("again {secret}"), id)[place(holder)].clone()
}

fn place(holder: Role) -> usize {
    HOLDERS.iter().position(|&it| it == holder).unwrap_or(0)
}

/// Nobody may act for an engine's seat, though whoever created the game could work out its token.
pub(super) fn is_given_out(holder: Role, referee: &Referee) -> bool {
    match holder {
        Role::Player(seat) => !referee.settings().engines[seat as usize],
        _ => referee.settings().has_referee,
    }
}

/// Who is meant, in this game.
pub(super) fn holder(role: proto::Role, referee: &Referee) -> Option<Role> {
    let seat = |color| referee.seat_of(color).map(Role::Player);
    let holder = match role {
        proto::Role::First => Some(HOLDERS[0]),
        proto::Role::Second => Some(HOLDERS[1]),
        proto::Role::Referee => Some(HOLDERS[2]),
        proto::Role::Black => seat(Color::Black),
        proto::Role::White => seat(Color::White),
        proto::Role::Service | proto::Role::Unspecified => None,
    };
    holder.filter(|&holder| is_given_out(holder, referee))
}

#[derive(Clone)]
pub(super) struct TokenHashes(pub Vec<u8>);

impl TokenHashes {
    pub fn of(tokens: &[String; 3]) -> TokenHashes {
        TokenHashes(tokens.iter().flat_map(|token| hash(token)).collect())
    }

    pub fn replace(&mut self, holder: Role, hash: Hash) {
        if let Some(old) = self.0.chunks_exact_mut(hash.len()).nth(place(holder)) {
            old.copy_from_slice(&hash);
        }
    }

    /// Timing can tell only of a hash, which says nothing of the token.
    pub fn is_of(&self, role: Role, hash: &Hash) -> bool {
        self.0.chunks(hash.len()).zip(HOLDERS).any(|pair| pair == (&hash[..], role))
    }
}

/// Who a request says that it is from, and its proof.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    role: proto::Role,
    pub hash: Hash,
}

impl Claim {
    pub fn new(role: i32, token: &str) -> Result<Claim, Status> {
        if token.trim().is_empty() {
            return Err(CallError::NoToken.into());
        }
        match known("role", role)? {
            proto::Role::Unspecified => Err(InvalidField::new("role", "is missing").into()),
            role => Ok(Claim { role, hash: hash(token) }),
        }
    }

    /// The same role, by another token.
    pub fn by(self, hash: Hash) -> Claim {
        Claim { hash, ..self }
    }

    pub fn verify(&self, tokens: &TokenHashes, referee: &Referee) -> Result<Role, CallError> {
        let proven = holder(self.role, referee).filter(|&role| tokens.is_of(role, &self.hash));
        proven.ok_or(CallError::WrongToken(self.role.as_str_name()))
    }
}
