//! `CreateGame`.

use std::time::Duration;

use prost::Message;
use sha2::{Digest, Sha256};
use tianyuan_rules::referee::{Act, Referee, Refusal, Role, Seat};
use tonic::Status;

use super::id::GameId;
use super::job::{NewGame, Work};
use super::token::{self, TokenHashes};
use super::{Games, details, engine_seat};
use crate::convert::referee::{read_clock, read_settings, read_start};
use crate::server::access::Caller;
use crate::server::status::CallError;
use crate::store::Creation;
use crate::{InvalidField, proto, random, request_id};

/// An engine's seat has this name, unless the request gives one.
const ENGINE_NAME: &str = "Engine";

impl Games {
    pub(super) async fn create(
        &self,
        request: proto::CreateGameRequest,
        caller: Caller,
    ) -> Result<proto::CreateGameResponse, Status> {
        let given = token::chosen_secret("request_id", &request.request_id)?;
        let creation = given.map(|id| Creation {
            request_id: token::hash(id),
            request: Sha256::digest(request.encode_to_vec()).into(),
        });
        let (id, secret) = (GameId::random(), given.map_or_else(request_id, Into::into));
        let tokens = TokenHashes::of(&token::issue(&secret, id));
        let details = request.details.clone().unwrap_or_default();
        details::check(&details).map_err(|error| error.within("details"))?;
        let engines = self.engines_of(&request)?;
        // These would let a stranger pose as a player, or keep the engine busy with one call.
        if caller.is_visitor() && (request.details.is_some() || !engines.contains(&None)) {
            return Err(CallError::NeedsKey("giving details, or both seats to the engine,").into());
        }
        let (referee, warnings) = match request.start {
            None => seated(request)?,
            Some(_) => self.workers.run(|_| seated(request)).await??,
        };
        if engines != [None; 2] {
            engine_seat::try_out(&self.engine, &referee).await?;
        }
        let game = NewGame { referee, tokens, creation, details, engines };
        let done = self.perform(id, Work::Create(Box::new(game))).await?;

        // A request that is sent again gets the game that it made before.
        let tokens = token::issue(&secret, done.game.id);
        let [first_token, second_token, referee_token] = std::array::from_fn(|holder| {
            let has_token = token::is_given_out(token::HOLDERS[holder], &done.game.referee);
            if has_token { tokens[holder].clone() } else { String::new() }
        });
        let game = Some(done.game.state(done.now));
        Ok(proto::CreateGameResponse { game, first_token, second_token, referee_token, warnings })
    }

    fn engines_of(
        &self,
        request: &proto::CreateGameRequest,
    ) -> Result<[Option<proto::EnginePlayer>; 2], Status> {
        let engines = request.settings.as_ref().map(engine_seat::players).unwrap_or_default();
        for (field, player) in
            ["settings.first_engine", "settings.second_engine"].iter().zip(engines)
        {
            let Some(player) = player else { continue };
            engine_seat::check(player).map_err(|error| error.within(field))?;
            self.engine.is_given().then_some(()).ok_or(CallError::NoEngineForSeat)?;
        }
        Ok(engines)
    }
}

/// A new game at its start, with the players whom the request names, and any warnings.
fn seated(request: proto::CreateGameRequest) -> Result<(Referee, Vec<String>), Status> {
    let given = request.settings.unwrap_or_default();
    let mut settings = read_settings(&given).map_err(|error| error.within("settings"))?;
    let clock = |field, given: Option<_>| given.map(|it| read_clock(field, it)).transpose();
    let clocks =
        [clock("first_clock", request.first_clock)?, clock("second_clock", request.second_clock)?];
    let start = request.start.or((clocks != [None; 2]).then(Default::default));
    let (start, warnings) =
        start.map(|start| read_start(start, &given, &mut settings, clocks)).transpose()?.unzip();

    let renamed = |refusal, name: &dyn Fn(&str) -> String| match refusal {
        Refusal::Invalid { field, message } => {
            Status::from(InvalidField::new(name(field), message))
        }
        refusal => CallError::Refused(refusal).into(),
    };
    let setting = |field: &str| match field {
        "counting_time" | "idle_time" | "lag" => {
            format!("settings.{}_seconds", field.trim_end_matches("_time"))
        }
        field => format!("settings.{field}"),
    };
    let referee = Referee::new(settings, Duration::ZERO, u64::from_le_bytes(random()));
    let mut referee = referee.map_err(|refusal| renamed(refusal, &setting))?;
    if let Some(start) = start {
        let started = referee.submit(Duration::ZERO, Role::Service, Act::Start(Box::new(start)));
        started.map_err(|refusal| renamed(refusal, &|field| field.into()))?;
    }
    let names = [("first_name", request.first_name), ("second_name", request.second_name)];
    for (seat, (field, name)) in Seat::BOTH.into_iter().zip(names) {
        let engine_name = settings.engines[seat as usize].then(|| ENGINE_NAME.into());
        let Some(name) = name.or(engine_name) else { continue };
        let joined = referee.submit(Duration::ZERO, Role::Player(seat), Act::Join { name });
        joined.map_err(|refusal| renamed(refusal, &|_| field.into()))?;
    }
    Ok((referee, warnings.unwrap_or_default()))
}
