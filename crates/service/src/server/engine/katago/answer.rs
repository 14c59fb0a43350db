//! KataGo's answer, as an analysis. Its figures are passed on as they are.

use serde::Deserialize;
use serde_json::Value;
use tianyuan_rules::{Color, Game, Move};

use crate::proto;
use crate::server::status::CallError;

/// It resigns below this chance, if it is also so far behind and a third of the board is filled.
const HOPELESS: f32 = 0.01;
const CLEARLY_BEHIND: f32 = -4.0;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    root_info: Figures,
    move_infos: Vec<MoveInfo>,
    ownership: Vec<f32>,
    policy: Vec<f32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Figures {
    visits: u32,
    winrate: f32,
    score_lead: f32,
}

#[derive(Deserialize)]
struct MoveInfo {
    r#move: String,
    order: u32,
    prior: f32,
    lcb: f32,
    pv: Vec<String>,
    #[serde(flatten)]
    figures: Figures,
}

pub(super) fn read(answer: Value, game: &Game) -> Result<proto::Analysis, CallError> {
    let unreadable =
        |error| CallError::EngineAway(format!("KataGo's answer is unreadable: {error}"));
    let Answer { root_info: root, mut move_infos, ownership, policy } =
        serde_json::from_value(answer).map_err(unreadable)?;
    // Its rules are not quite ours in every cycle.
    move_infos
        .retain(|it| it.r#move.parse().is_ok_and(|mv| game.check(game.to_move(), mv).is_ok()));
    move_infos.sort_by_key(|it| it.order);
    if move_infos.is_empty() {
        move_infos.push(likeliest(game, &policy, root));
    }
    let describe = |it: MoveInfo| proto::MoveAnalysis {
        variation: if it.pv.is_empty() { vec![it.r#move.clone()] } else { it.pv },
        r#move: it.r#move,
        visits: it.figures.visits,
        win_rate: it.figures.winrate,
        lead: it.figures.score_lead,
        prior: it.prior,
        least_win_rate: it.lcb.clamp(0.0, 1.0),
    };
    let (position, choice) = (game.position(), move_infos[0].r#move.clone());
    let stones: usize = Color::BOTH.map(|color| position.stones(color).len()).iter().sum();
    let is_lost = root.winrate < HOPELESS && root.score_lead < CLEARLY_BEHIND && root.visits > 1;
    Ok(proto::Analysis {
        to_move: proto::Color::from(game.to_move()).into(),
        win_rate: root.winrate,
        lead: root.score_lead,
        visits: root.visits,
        moves: move_infos.into_iter().map(describe).collect(),
        ownership,
        resign: is_lost && 3 * stones >= game.size().points() && choice != Move::Pass.to_string(),
        choice,
        model_steps: 0,
        // It gives -1 for an illegal move.
        policy: policy.into_iter().map(|share| share.max(0.0)).collect(),
    })
}

/// One visit searches no move.
fn likeliest(game: &Game, policy: &[f32], root: Figures) -> MoveInfo {
    let prior = |mv| game.size().action(mv).and_then(|at| policy.get(at).copied()).unwrap_or(0.0);
    let mv =
        game.legal_moves().max_by(|&a, &b| prior(a).total_cmp(&prior(b))).unwrap_or(Move::Pass);
    let figures = Figures { visits: 0, ..root };
    MoveInfo {
        r#move: mv.to_string(),
        order: 0,
        prior: prior(mv),
        lcb: 0.0,
        pv: Vec::new(),
        figures,
    }
}
