//! `GameService`'s calls: convert, hand the work to the keeper, convert back.

use std::time::Duration;

use tianyuan_rules::referee::{Act, Pause, Referee, Refusal, Role, Seat, Secret};
use tianyuan_rules::{Move, sgf};
use tonic::{Request, Response, Status};

use super::Games;
use super::hall::{Done, Work};
use super::table::GameId;
use super::token::{self, Claim};
use super::watch::Responses;
use crate::convert::referee::{
    Numbered, parse, read_displacement, read_ruling, read_settings, read_stones,
};
use crate::server::status::refused;
use crate::server::stubs::game_service_server::GameService;
use crate::{InvalidField, proto};

/// How long the second pass waits for the proposal, so that its answer can be accepted at once.
const PROPOSAL_WAIT: Duration = Duration::from_secs(2);

type Reply<T> = Result<Response<T>, Status>;

/// What the answer to a call that acts may hold.
struct Acted {
    game: Option<proto::GameState>,
    illegal: Option<proto::IllegalMove>,
    foul: i32,
}

impl Games {
    async fn create(
        &self,
        request: proto::CreateGameRequest,
    ) -> Result<proto::CreateGameResponse, Status> {
        let in_settings = |error: InvalidField| error.within("settings");
        let settings = read_settings(&request.settings.unwrap_or_default()).map_err(in_settings)?;
        let renamed = |refusal, name: &dyn Fn(&str) -> String| match refusal {
            Refusal::Invalid { field, message } => InvalidField::new(name(field), message).into(),
            refusal => refused(refusal),
        };
        let mut referee = Referee::new(
            settings,
            Duration::ZERO,
            u64::from_le_bytes(token::random()),
        )
        .map_err(|refusal| {
            renamed(refusal, &|field| format!("settings.{}", field.replace("_time", "_seconds")))
        })?;
        let names = [("first_name", request.first_name), ("second_name", request.second_name)];
        for (seat, (field, name)) in Seat::BOTH.into_iter().zip(names) {
            let Some(name) = name else { continue };
            let joined = referee.submit(Duration::ZERO, Role::Player(seat), Act::Join { name });
            joined.map_err(|refusal| renamed(refusal, &|_| field.into()))?;
        }
        let ([first_token, second_token, referee_token], hashes) = token::issue();
        let done = self.perform(GameId::random(), Work::Create(Box::new(referee), hashes)).await?;
        let game = Some(done.table.state(done.now));
        Ok(proto::CreateGameResponse { game, first_token, second_token, referee_token })
    }

    async fn act(&self, id: &str, claim: Claim, act: Act) -> Result<Acted, Status> {
        let number = if let Act::Move { number, .. } = act { Some(number) } else { None };
        let Done { mut table, mut updates, mut now, by, verdict } =
            self.perform(id.parse()?, Work::Submit(Some(claim), act)).await?;
        let illegal = match verdict {
            Ok(()) => None,
            Err(Refusal::Illegal(offense)) => Some((&offense).into()),
            Err(refusal) => return Err(refused(refusal)),
        };
        let foul = match (by, number) {
            (Role::Player(seat), Some(number)) if illegal.is_none() => {
                table.referee.color_of(seat).and_then(|color| table.referee.foul(color, number))
            }
            _ => None,
        };
        if table.referee.needs_proposal() {
            let proposed = updates.wait_for(|table| !table.referee.needs_proposal());
            if let Ok(Ok(later)) = tokio::time::timeout(PROPOSAL_WAIT, proposed).await {
                (table, now) = (later.clone(), self.now().unwrap_or(now));
            }
        }
        Ok(Acted {
            game: Some(table.state(now)),
            illegal,
            foul: foul.map_or(0, |(_, foul)| foul.number()),
        })
    }

    async fn read(&self, id: &str) -> Result<Done, Status> {
        self.perform(id.parse()?, Work::Read).await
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
                let (id, claim) = (request.game_id.clone(), Claim::new(request.role, &request.token)?);
                let $it = request;
                let Acted { game, $($field,)* .. } = self.act(&id, claim, $act).await?;
                Ok(Response::new(proto::$response { game, $($field),* }))
            })*

            async fn create_game(&self, request: Request<proto::CreateGameRequest>) -> Reply<proto::CreateGameResponse> {
                self.create(request.into_inner()).await.map(Response::new)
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
                let record = self.read(&request.get_ref().game_id).await?.table.referee.record();
                Ok(Response::new(proto::ExportSgfResponse { sgf: sgf::write(&record) }))
            }

            async fn delete_game(&self, request: Request<proto::DeleteGameRequest>) -> Reply<proto::DeleteGameResponse> {
                let request = request.into_inner();
                let claim = Claim::new(request.role, &request.token)?;
                let done = self.perform(request.game_id.parse()?, Work::Delete(claim)).await?;
                done.verdict.map_err(refused)?;
                Ok(Response::new(proto::DeleteGameResponse {}))
            }
        }
    };
}

game_service! {
    join_game(JoinGameRequest) -> JoinGameResponse {} = |it| Act::Join { name: it.name };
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
    appeal(AppealRequest) -> AppealResponse {} =
        |it| Act::Appeal { event: it.event_number as usize, reason: it.reason };
}

fn whole_game(Done { table, now, .. }: Done) -> proto::GetGameResponse {
    let referee = &table.referee;
    let moves = referee.moves().iter().map(|(color, mv)| format!("{} {mv}", color.letter()));
    let (sgf, options) = (sgf::write(&referee.record()), Some((&referee.settings().rules).into()));
    proto::GetGameResponse {
        game: Some(table.state(now)),
        moves: moves.collect(),
        record: Some(proto::Game { sgf, options, ..Default::default() }),
    }
}
