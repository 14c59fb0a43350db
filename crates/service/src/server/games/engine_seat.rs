//! A seat that the service plays itself. The game says what the seat must do next, so any replica can
//! take it up, and nothing else is stored.

use std::time::Duration;

use tianyuan_rules::referee::{Act, Phase, Referee, Seat, Secret};
use tianyuan_rules::{Color, Point};
use tonic::{Code, Status};

use super::game::CachedGame;
use crate::convert::referee::{parse, record_message};
use crate::server::engine::{EngineProxy, read_level};
use crate::{InvalidField, proto, random};

const MOST_VISITS: u32 = 10_000;
/// An engine that is busy or away does not keep a game from being created.
const TRIAL_TIME: Duration = Duration::from_millis(500);
/// How sure it must be, from 0 to 1, that a point is not its own before it gives that up.
const CONVINCED: f32 = 0.5;

pub(super) enum Duty {
    /// It needs no thought.
    Act(Act),
    Move,
    Count,
}

pub(super) fn players(settings: &proto::GameSettings) -> [Option<proto::EnginePlayer>; 2] {
    [settings.first_engine, settings.second_engine]
}

pub(super) fn check(player: proto::EnginePlayer) -> Result<(), InvalidField> {
    read_level(player.level, player.visits)?;
    match player.visits.filter(|visits| !(1..=MOST_VISITS).contains(visits)) {
        Some(visits) => {
            Err(InvalidField::new("visits", format!("{visits} is not from 1 to {MOST_VISITS}")))
        }
        None => Ok(()),
    }
}

/// Refuses a game whose terms the engine refuses, such as a board that is too large for it.
pub(super) async fn try_out(engine: &EngineProxy, referee: &Referee) -> Result<(), InvalidField> {
    let game = Some(record_message(referee));
    let request = proto::ChooseMoveRequest { game, visits: Some(1), ..Default::default() };
    match tokio::time::timeout(TRIAL_TIME, engine.choose(&request)).await {
        Ok(Err(status)) if status.code() == Code::InvalidArgument => {
            Err(InvalidField::new("settings", status.message().trim_start_matches("game: ")))
        }
        _ => Ok(()),
    }
}

/// What the engine's seats would do now. Each is tried only if those before it were refused.
pub(super) fn duties(referee: &Referee) -> Vec<(Seat, Duty)> {
    let mut duties = Vec::new();
    for seat in Seat::BOTH.into_iter().filter(|&seat| referee.settings().engines[seat as usize]) {
        let mut add = |duty| duties.push((seat, duty));
        if let Some(color) = referee.color_of(seat) {
            let wish = referee.wish(color.opponent()).filter(|&it| referee.wish(color) != Some(it));
            wish.into_iter().for_each(|pause| add(Duty::Act(Act::Pause(pause))));
            if referee.undo_asked_by() == Some(color.opponent())
                && referee.phase() == Phase::Playing
            {
                let number = referee.moves().len();
                for consent in [true, false] {
                    add(Duty::Act(Act::AnswerUndo { number, consent }));
                }
            }
        }
        let coin = || random::<1>()[0];
        match referee.phase() {
            _ if !referee.awaits(seat) => {}
            Phase::Hiding => {
                add(Duty::Act(Act::Hide { stones: Secret(u32::from(1 + coin() % 32)) }))
            }
            Phase::Guessing => add(Duty::Act(Act::Guess { odd: coin() % 2 == 1 })),
            Phase::Playing | Phase::Sealing => add(Duty::Move),
            Phase::Counting if !referee.needs_proposal() => add(Duty::Count),
            _ => {}
        }
    }
    duties
}

pub(super) async fn decide(
    engine: &EngineProxy,
    game: &CachedGame,
    (seat, duty): (Seat, Duty),
) -> Result<Act, Status> {
    let player = game.engines[seat as usize].unwrap_or_default();
    match duty {
        Duty::Act(act) => Ok(act),
        Duty::Move => choose_move(engine, game, player).await,
        Duty::Count => {
            let color = game.referee.color_of(seat).expect("a count has colours");
            judge_count(engine, &game.referee, color, player).await
        }
    }
}

async fn choose_move(
    engine: &EngineProxy,
    CachedGame { id, referee, .. }: &CachedGame,
    proto::EnginePlayer { level, visits, built_in }: proto::EnginePlayer,
) -> Result<Act, Status> {
    let (game, seed) = (Some(record_message(referee)), Some(id.0 as u64));
    let request = proto::ChooseMoveRequest { game, visits, built_in, level, seed };
    let choice = match engine.choose(&request).await {
        // The engine's own visit limit may be lower than ours.
        Err(status) if status.code() == Code::InvalidArgument => {
            tracing::warn!(
                game = id.prefix(),
                cause = status.message(),
                "the engine plays at its own visits"
            );
            engine
                .choose(&proto::ChooseMoveRequest { visits: None, level: None, ..request })
                .await?
        }
        choice => choice?,
    };
    let (number, mv) = (referee.moves().len() + 1, parse("move", &choice.r#move)?);
    Ok(match referee.phase() {
        _ if choice.resign => Act::Resign,
        Phase::Sealing => Act::Seal { number, mv: Secret(mv) },
        _ => Act::Move { number, mv },
    })
}

/// It accepts the proposal, the referee's marks, any change in its own favour, and any that it finds
/// true. The rest it marks back.
async fn judge_count(
    engine: &EngineProxy,
    referee: &Referee,
    color: Color,
    player: proto::EnginePlayer,
) -> Result<Act, Status> {
    let accept = Act::Accept { marking: referee.marking() };
    let (Some(count), Some(proposed)) = (referee.count(), referee.proposed_dead()) else {
        return Ok(accept);
    };
    let (position, ruled) = (referee.game().position(), referee.marked_by_referee());
    let is_claimed = |stone: &Point| {
        let is_dead = count.dead.contains(*stone);
        let is_own = position.get(*stone) == Some(color);
        is_dead != proposed.contains(*stone) && is_dead == is_own && !ruled.contains(*stone)
    };
    let stones = Color::BOTH.into_iter().flat_map(|side| position.stones(side).iter());
    let mut claims = Vec::from_iter(stones.filter(is_claimed));
    if claims.is_empty() {
        return Ok(accept);
    }
    let (game, visits) = (Some(record_message(referee)), None);
    let request = proto::AnalyzeRequest { game, visits, built_in: player.built_in, policy: false };
    let analysis = engine.analysis(&request).await?.analysis.unwrap_or_default();
    let sign = if analysis.to_move() == color.into() { 1.0 } else { -1.0 };
    let share = |stone| analysis.ownership.get(position.size().index(stone)?).map(|it| sign * it);
    claims.retain(|&stone| share(stone).is_none_or(|share| share > -CONVINCED));
    let Some(dead) = claims.first().map(|&stone| proposed.contains(stone)) else {
        return Ok(accept);
    };
    claims.retain(|&stone| proposed.contains(stone) == dead);
    Ok(Act::Mark { stones: claims, dead })
}
