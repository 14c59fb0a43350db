//! The secrets that prove who acts. Only their hashes are kept.

use sha2::{Digest, Sha256};
use tianyuan_rules::Color;
use tianyuan_rules::referee::{Referee, Role, Seat};
use tonic::Status;

use crate::convert::known;
use crate::{InvalidField, proto};

/// In the order of their hashes in the store.
const HOLDERS: [Role; 3] = [Role::Player(Seat::First), Role::Player(Seat::Second), Role::Referee];

pub(super) fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// A new game's tokens, and their hashes. 128 random bits need no salt and no slow hash.
pub(super) fn issue() -> ([String; 3], Vec<u8>) {
    let tokens = HOLDERS.map(|_| hex::encode(random::<16>()));
    let hashes = tokens.iter().flat_map(Sha256::digest).collect();
    (tokens, hashes)
}

/// Who a request says that it is from, and its proof.
pub(super) struct Claim {
    role: proto::Role,
    hash: [u8; 32],
}

impl Claim {
    pub fn new(role: i32, token: &str) -> Result<Claim, Status> {
        if token.trim().is_empty() {
            return Err(Status::unauthenticated("token: is missing"));
        }
        match known("role", role)? {
            proto::Role::Unspecified => Err(InvalidField::new("role", "is missing").into()),
            role => Ok(Claim { role, hash: Sha256::digest(token.trim()).into() }),
        }
    }

    /// Timing can tell only of a hash, which says nothing of the token.
    pub fn verify(&self, hashes: &[u8], referee: &Referee) -> Result<Role, Status> {
        let holder = hashes.chunks(self.hash.len()).zip(HOLDERS).find(|pair| pair.0 == self.hash);
        let seat = |color| referee.seat_of(color).map(Role::Player);
        let claimed = match self.role {
            proto::Role::First => Some(HOLDERS[0]),
            proto::Role::Second => Some(HOLDERS[1]),
            proto::Role::Referee => Some(HOLDERS[2]),
            proto::Role::Black => seat(Color::Black),
            proto::Role::White => seat(Color::White),
            proto::Role::Service | proto::Role::Unspecified => None,
        };
        holder.map(|pair| pair.1).filter(|&holder| Some(holder) == claimed).ok_or_else(|| {
            let role = self.role.as_str_name();
            Status::permission_denied(format!("token: is not that of {role} in this game"))
        })
    }
}
