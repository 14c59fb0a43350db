//! Answers `EngineService`'s questions with a search.

use std::sync::Arc;

use tianyuan_service::proto;
use tianyuan_service::server::{Engine, Task};

use super::following::Newest;
use crate::net::{Backend, Model, use_threads};
use crate::player::{ModelPlayer, area_komi};
use crate::search::Line;

/// Between two looks at whether the caller is still there.
const VISITS_BETWEEN_LOOKS: u32 = 32;

pub struct ModelEngine {
    pub model: Newest,
    pub built_in: Arc<Model>,
    pub backend: Backend,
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
    ) -> proto::Analysis {
        use_threads(1);
        let model = if built_in { self.built_in.clone() } else { self.model.get() };
        let mut player = ModelPlayer::new(&model, self.backend, 0);
        player.look_at(&game, area_komi(game.rules(), komi, handicap), &[]);
        let visits = visits.unwrap_or(self.visits);
        for reached in
            (VISITS_BETWEEN_LOOKS..visits).step_by(VISITS_BETWEEN_LOOKS as usize).chain([visits])
        {
            if player.search_to(reached) < reached || abandoned.is_set() {
                break;
            }
        }
        let thought = player.thought();
        let describe = |line: &Line| {
            let variation = thought.variation(line);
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
        proto::Analysis {
            to_move: proto::Color::from(game.to_move()).into(),
            win_rate: thought.value.win_rate(),
            lead: thought.value.lead,
            visits: thought.visits,
            moves: thought.lines.iter().map(describe).collect(),
            choice: thought.choice.to_string(),
            resign: thought.would_resign,
            model_steps: model.steps,
            ownership: thought.ownership,
        }
    }
}
