//! `GameService`'s calls: convert, send a job to the writer, convert back.

use std::time::Duration;

use prost::Message;
use sha2::{Digest, Sha256};
use tianyuan_rules::Move;
use tianyuan_rules::referee::{Act, Event, Pause, Refusal, Role, Secret};
use tonic::{Request, Response, Status};

use super::feed::Answers;
use super::job::{self, Actor, Credentials, Done, Submission, Work};
use super::token::{self, Claim};
use super::watch::Responses;
use super::{Games, details};
use crate::convert::referee::{
    Numbered, parse, read_adjustment, read_displacement, read_ruling, read_stones, record_message,
    stored_event,
};
use crate::convert::{known, move_names};
use crate::server::access::Caller;
use crate::server::status::CallError;
use crate::server::stubs::game_service_server::GameService;
use crate::{InvalidField, proto, request_id};

/// How long the second pass waits for the proposal, so that its answer can be accepted at once.
const PROPOSAL_WAIT: Duration = Duration::from_secs(2);

type Reply<T> = Result<Response<T>, Status>;

/// What the answer to a call that acts may hold.
struct Acted {
    game: Option<proto::GameState>,
    illegal: Option<proto::IllegalMove>,
    foul: i32,
}

/// The act is part of it, so that a caller who uses an id twice by mistake loses no move.
fn submission(actor: Actor, act: Act, request_id: &str) -> Submission {
    let request = (!request_id.is_empty()).then(|| {
        let asked = stored_event(&Event::new(0, Duration::ZERO, Role::Service, act.clone()));
        let hash = Sha256::new_with_prefix(asked.encode_length_delimited_to_vec());
        let hash = hash.chain_update(request_id).finalize();
        u64::from_le_bytes(std::array::from_fn(|index| hash[index]))
    });
    Submission { request, ..Submission::new(actor, act) }
}

impl Games {
    async fn act(&self, id: &str, submission: Submission) -> Result<Acted, Status> {
        let number =
            if let Act::Move { number, .. } = submission.act { Some(number) } else { None };
        let Done { mut game, mut updates, mut now, by, verdict } =
            self.perform(id.parse()?, Work::Submit(submission)).await?;
        let illegal = match verdict {
            Ok(()) => None,
            Err(Refusal::Illegal(offense)) => Some((&offense).into()),
            Err(refusal) => return Err(CallError::Refused(refusal).into()),
        };
        let foul = match (by, number) {
            (Role::Player(seat), Some(number)) if illegal.is_none() => {
                game.referee.color_of(seat).and_then(|color| game.referee.foul(color, number))
            }
            _ => None,
        };
        if game.referee.needs_proposal() {
            let proposed = updates.wait_for(|game| !game.referee.needs_proposal());
            if let Ok(Ok(later)) = tokio::time::timeout(PROPOSAL_WAIT, proposed).await {
                (game, now) = (later.clone(), self.now().unwrap_or(now));
            }
        }
        Ok(Acted { game: Some(game.state(now)), illegal, foul: foul.map_or(0, |it| it.1.number()) })
    }

    async fn join(
        &self,
        request: proto::JoinGameRequest,
        caller: Caller,
    ) -> Result<proto::JoinGameResponse, Status> {
        let claim = Claim::new(request.role, &request.token)?;
        let token = token::chosen_secret("new_token", &request.new_token)?.map(token::hash);
        if let Some(details) = &request.details {
            details::check_player(details).map_err(|error| error.within("details"))?;
            if caller.is_visitor() {
                return Err(CallError::NeedsKey("giving details").into());
            }
        }
        let act = Act::Join { name: request.name };
        let mut joining = submission(Actor::Claims(claim), act, &request.request_id);
        joining.credentials = Credentials { token, details: request.details.map(Box::new) };
        Ok(proto::JoinGameResponse { game: self.act(&request.game_id, joining).await?.game })
    }

    async fn reissue(
        &self,
        request: proto::ReissueTokenRequest,
    ) -> Result<proto::ReissueTokenResponse, Status> {
        let secret = token::chosen_secret("request_id", &request.request_id)?;
        let secret = secret.map_or_else(request_id, Into::into);
        let game = self.read(&request.game_id).await?.game;
        let nobody = || InvalidField::new("role", "has no token in this game");
        let holder =
            token::holder(known("role", request.role)?, &game.referee).ok_or_else(nobody)?;
        let token = token::reissue(&secret, game.id, holder);
        let mut reissue =
            submission(Actor::Trusted(Role::Service), Act::Reissue { holder }, &secret);
        reissue.credentials.token = Some(token::hash(&token));
        let game = self.act(&request.game_id, reissue).await?.game;
        Ok(proto::ReissueTokenResponse { game, token })
    }

    async fn delete(&self, request: Request<proto::DeleteGameRequest>) -> Result<(), Status> {
        let is_operator = Caller::of(&request)?.is_operator;
        let proto::DeleteGameRequest { game_id, role, token } = request.into_inner();
        let needs_claim = !(is_operator && token.is_empty());
        let claim = needs_claim.then(|| Claim::new(role, &token)).transpose()?;
        job::send(&self.jobs, game_id.parse()?, Work::Delete(claim)).await.map(drop)
    }
}

fn given<T>(field: &str, message: Option<T>) -> Result<T, InvalidField> {
    message.ok_or_else(|| InvalidField::new(field, "is missing"))
}

/// Writes out the service, with each call that acts given as its messages, what its answer holds
/// beside the game, and its act. None of them can forget the token.
macro_rules! game_service {
    ($($call:ident($request:ident) -> $response:ident { $($field:ident),* } = |$it:pat_param| $act:expr;)*) => {
        #[tonic::async_trait]
        impl GameService for Games {
            $(async fn $call(&self, request: Request<proto::$request>) -> Reply<proto::$response> {
                let request = request.into_inner();
                let claim = Claim::new(request.role, &request.token)?;
                let (id, request_id, $it) = (request.game_id.clone(), request.request_id.clone(), request);
                let submission = submission(Actor::Claims(claim), $act, &request_id);
                let Acted { game, $($field,)* .. } = self.act(&id, submission).await?;
                Ok(Response::new(proto::$response { game, $($field),* }))
            })*

            async fn create_game(&self, request: Request<proto::CreateGameRequest>) -> Reply<proto::CreateGameResponse> {
                let caller = Caller::of(&request)?;
                self.create(request.into_inner(), caller).await.map(Response::new)
            }

            async fn join_game(&self, request: Request<proto::JoinGameRequest>) -> Reply<proto::JoinGameResponse> {
                let caller = Caller::of(&request)?;
                self.join(request.into_inner(), caller).await.map(Response::new)
            }

            async fn get_game(&self, request: Request<proto::GetGameRequest>) -> Reply<proto::GetGameResponse> {
                Ok(Response::new(whole_game(self.read(&request.get_ref().game_id).await?)))
            }

            async fn list_games(&self, request: Request<proto::ListGamesRequest>) -> Reply<proto::ListGamesResponse> {
                self.list(request.into_inner()).await.map(Response::new)
            }

            type WatchGameStream = Responses;

            async fn watch_game(&self, request: Request<proto::WatchGameRequest>) -> Reply<Responses> {
                self.watch(request.into_inner()).await.map(Response::new)
            }

            async fn export_sgf(&self, request: Request<proto::ExportSgfRequest>) -> Reply<proto::ExportSgfResponse> {
                Ok(Response::new(proto::ExportSgfResponse { sgf: self.export(&request.get_ref().game_id).await? }))
            }

            type WatchGamesStream = Answers;

            async fn watch_games(&self, request: Request<proto::WatchGamesRequest>) -> Reply<Answers> {
                self.feed(request.into_inner()).await.map(Response::new)
            }

            async fn reissue_token(&self, request: Request<proto::ReissueTokenRequest>) -> Reply<proto::ReissueTokenResponse> {
                self.reissue(request.into_inner()).await.map(Response::new)
            }

            async fn delete_game(&self, request: Request<proto::DeleteGameRequest>) -> Reply<proto::DeleteGameResponse> {
                self.delete(request).await.map(|()| Response::new(proto::DeleteGameResponse {}))
            }
        }
    };
}

game_service! {
    hide_stones(HideStonesRequest) -> HideStonesResponse {} =
        |it| Act::Hide { stones: Secret(it.stones) };
    guess_stones(GuessStonesRequest) -> GuessStonesResponse {} = |it| Act::Guess { odd: it.odd };
    play(PlayRequest) -> PlayResponse { illegal, foul } =
        |it| Act::Move { number: it.move_number as usize, mv: parse("move", &it.r#move)? };
    pass(PassRequest) -> PassResponse { illegal } =
        |it| Act::Move { number: it.move_number as usize, mv: Move::Pass };
    resign(ResignRequest) -> ResignResponse {} = |_| Act::Resign;
    request_undo(RequestUndoRequest) -> RequestUndoResponse {} =
        |it| Act::AskUndo { number: it.move_number as usize };
    answer_undo(AnswerUndoRequest) -> AnswerUndoResponse {} =
        |it| Act::AnswerUndo { number: it.move_number as usize, consent: it.consent };
    mark_dead(MarkDeadRequest) -> MarkDeadResponse {} =
        |it| Act::Mark { stones: read_stones(&it.stones)?, dead: !it.alive };
    accept_count(AcceptCountRequest) -> AcceptCountResponse {} =
        |it| Act::Accept { marking: it.marking as usize };
    resume_play(ResumePlayRequest) -> ResumePlayResponse {} =
        |it| Act::Resume { number: it.move_number as usize };
    suspend(SuspendRequest) -> SuspendResponse {} = |_| Act::Pause(Pause::Suspend);
    adjourn(AdjournRequest) -> AdjournResponse {} = |_| Act::Pause(Pause::Adjourn);
    reopen(ReopenRequest) -> ReopenResponse {} = |_| Act::Pause(Pause::Reopen);
    seal_move(SealMoveRequest) -> SealMoveResponse { illegal } =
        |it| Act::Seal { number: it.move_number as usize, mv: Secret(parse("move", &it.r#move)?) };
    agree_displacement(AgreeDisplacementRequest) -> AgreeDisplacementResponse {} = |it| {
        let stone = given("displacement", it.displacement)?;
        Act::Agree { displacement: read_displacement(&stone)?, leave: stone.leave }
    };
    rule(RuleRequest) -> RuleResponse {} = |it| {
        let ruling = read_ruling(&given("ruling", it.ruling)?);
        Act::Rule(Box::new(ruling.map_err(|error| error.within("ruling"))?))
    };
    adjust_clock(AdjustClockRequest) -> AdjustClockResponse {} =
        |it| Act::Adjust(Box::new(read_adjustment(it)?));
    appeal(AppealRequest) -> AppealResponse {} =
        |it| Act::Appeal { event: it.event_number as usize, reason: it.reason };
}

fn whole_game(Done { game, now, .. }: Done) -> proto::GetGameResponse {
    proto::GetGameResponse {
        game: Some(game.state(now)),
        moves: move_names(game.referee.moves()),
        record: Some(record_message(&game.referee)),
    }
}
