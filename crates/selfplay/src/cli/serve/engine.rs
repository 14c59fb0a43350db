//! Answers `EngineService`'s questions with a search.

use tianyuan_rules::Move;
use tianyuan_selfplay::eval::LoadedNet;
use tianyuan_selfplay::play::{Player, Style};
use tianyuan_selfplay::search::{Line, Scoring};
use tianyuan_service::proto;
use tianyuan_service::server::{Engine, Task};

use super::following::Newest;

pub struct ModelEngine {
    pub model: Newest,
    pub built_in: LoadedNet,
    pub style: Style,
    pub visits: u32,
    pub visit_limit: u32,
}

impl Engine for ModelEngine {
    fn visit_limit(&self) -> u32 {
        self.visit_limit
    }

    /// Each request has a new player, so that its answer does not depend on the ones before.
    fn analyze(
        &self,
        Task { game, komi, handicap, visits, built_in, abandoned }: Task,
    ) -> anyhow::Result<proto::Analysis> {
        let net = if built_in { self.built_in.clone() } else { self.model.get() };
        let mut player = Player::new(&net, self.style, 0);
        player.look_at(&game, Scoring::of(&game, komi, handicap), &[]);
        let (visits, stride) = (visits.unwrap_or(self.visits), self.style.stride());
        for reached in (stride..visits).step_by(stride as usize).chain([visits]) {
            if player.search_to(reached)? < reached || abandoned.is_set() {
                break;
            }
        }
        let thought = player.conclude()?;
        let describe = |line: &Line| {
            let variation = Vec::from_iter(line.moves.iter().map(Move::to_string));
            proto::MoveAnalysis {
                r#move: variation[0].clone(),
                visits: line.visits,
                win_rate: line.value.win_rate(),
                lead: line.value.lead,
                prior: line.prior,
                least_win_rate: line.least_win_rate(),
                variation,
            }
        };
        Ok(proto::Analysis {
            to_move: proto::Color::from(game.to_move()).into(),
            win_rate: thought.value.win_rate(),
            lead: thought.value.lead,
            visits: thought.visits,
            moves: thought.lines.iter().map(describe).collect(),
            choice: thought.choice.to_string(),
            resign: thought.would_resign,
            model_steps: net.model().steps,
            ownership: thought.ownership,
        })
    }
}
