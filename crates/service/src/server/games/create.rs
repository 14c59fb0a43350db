//! `CreateGame`.

use std::time::Duration;

use prost::Message;
use sha2::{Digest, Sha256};
use tianyuan_rules::referee::{Act, Referee, Refusal, Role, Seat};
use tonic::Status;

use super::Games;
use super::id::GameId;
use super::job::Work;
use super::token::{self, TokenHashes};
use crate::convert::referee::read_settings;
use crate::server::status::CallError;
use crate::store::Creation;
use crate::{InvalidField, proto, random, request_id};

impl Games {
    pub(super) async fn create(
        &self,
        request: proto::CreateGameRequest,
    ) -> Result<proto::CreateGameResponse, Status> {
        let given = token::chosen_secret("request_id", &request.request_id)?;
        let creation = given.map(|id| Creation {
            request_id: token::hash(id),
            request: Sha256::digest(request.encode_to_vec()).into(),
        });
        let (id, secret) = (GameId::random(), given.map_or_else(request_id, Into::into));
        let hashes = TokenHashes::of(&token::issue(&secret, id));
        let done =
            self.perform(id, Work::Create(Box::new(seated(request)?), hashes, creation)).await?;

        // A request that is sent again gets the game that it made before.
        let [first_token, second_token, mut referee_token] = token::issue(&secret, done.game.id);
        if !done.game.referee.settings().has_referee {
            referee_token.clear();
        }
        let game = Some(done.game.state(done.now));
        Ok(proto::CreateGameResponse { game, first_token, second_token, referee_token })
    }
}

/// A new game, with the players whom the request names.
fn seated(request: proto::CreateGameRequest) -> Result<Referee, Status> {
    let in_settings = |error: InvalidField| error.within("settings");
    let settings = read_settings(&request.settings.unwrap_or_default()).map_err(in_settings)?;
    let renamed = |refusal, name: &dyn Fn(&str) -> String| match refusal {
        Refusal::Invalid { field, message } => {
            Status::from(InvalidField::new(name(field), message))
        }
        refusal => CallError::Refused(refusal).into(),
    };
    let setting = |field: &str| format!("settings.{}", field.replace("_time", "_seconds"));
    let referee = Referee::new(settings, Duration::ZERO, u64::from_le_bytes(random()));
    let mut referee = referee.map_err(|refusal| renamed(refusal, &setting))?;
    let names = [("first_name", request.first_name), ("second_name", request.second_name)];
    for (seat, (field, name)) in Seat::BOTH.into_iter().zip(names) {
        let Some(name) = name else { continue };
        let joined = referee.submit(Duration::ZERO, Role::Player(seat), Act::Join { name });
        joined.map_err(|refusal| renamed(refusal, &|_| field.into()))?;
    }
    Ok(referee)
}
