//! Answers `EngineService`'s questions with a search, for `serve` and `review`.

use std::path::Path;
use std::sync::Arc;

use tianyuan_rules::{Move, Rules, Size};
use tianyuan_selfplay::eval::LoadedNet;
use tianyuan_selfplay::play::{Player, Style, Thought};
use tianyuan_selfplay::search::{Line, Scoring};
use tianyuan_selfplay::train::BUILT_IN;
use tianyuan_service::proto;
use tianyuan_service::server::{Abandoned, Engine, Net, Reviewer, Task};

/// For each position of a review, unless somebody says otherwise.
pub const REVIEW_VISITS: u32 = 100;

pub struct ModelEngine {
    /// The net that is served now, and its name.
    pub served: (Box<dyn Fn() -> LoadedNet + Send + Sync>, String),
    pub built_in: LoadedNet,
    pub effort: Effort,
}

#[derive(Clone, Copy)]
pub struct Effort {
    pub style: Style,
    pub visits: u32,
    pub review_visits: u32,
    pub visit_limit: u32,
}

/// Only the last part of a path, since every caller sees it.
pub fn name_of(model: Option<&Path>) -> String {
    model.and_then(Path::file_name).map_or(BUILT_IN.into(), |name| name.to_string_lossy().into())
}

impl Engine for ModelEngine {
    fn visit_limit(&self) -> u32 {
        self.effort.visit_limit
    }

    fn net(&self, built_in: bool) -> Arc<dyn Net> {
        let (served, name) = &self.served;
        let (net, name) =
            if built_in { (self.built_in.clone(), BUILT_IN) } else { (served(), &name[..]) };
        let name = format!("{name}, step {}", net.model().steps);
        Arc::new(ModelNet { net, name, effort: self.effort })
    }
}

struct ModelNet {
    net: LoadedNet,
    name: String,
    effort: Effort,
}

impl Net for ModelNet {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn warnings(&self, size: Size, rules: &Rules) -> Vec<String> {
        self.net.model().coverage.warnings(size, rules)
    }

    fn analyze(
        &self,
        task: &Task,
        visits: Option<u32>,
        abandoned: &Abandoned,
    ) -> anyhow::Result<proto::Analysis> {
        self.reviewer(visits.or(Some(self.effort.visits)))(task, abandoned)
    }

    /// Each has a new player, so that an answer does not depend on the requests before.
    fn reviewer(&self, visits: Option<u32>) -> Reviewer {
        let (mut player, steps) =
            (Player::new(&self.net, self.effort.style, 0), self.net.model().steps);
        let visits = visits.unwrap_or(self.effort.review_visits);
        Box::new(move |task, abandoned| {
            // Its tree would take one more pass for the end of the game.
            if matches!(task.game.moves().next_back(), Some((_, Move::Pass))) {
                player.forget();
            }
            let thought = think(&mut player, task, visits, abandoned)?;
            Ok(analysis(thought, task, steps))
        })
    }
}

/// A review's visits are shared out anew at each look at whether its caller has left, so it looks seldom.
const REVIEW_STRIDE: u32 = 512;

fn think(
    player: &mut Player,
    task: &Task,
    visits: u32,
    abandoned: &Abandoned,
) -> anyhow::Result<Thought> {
    player.look_at(&task.game, Scoring::of(&task.game, task.komi, task.handicap), &[]);
    let stages =
        |stride| (stride..visits).step_by(stride as usize).take_while(|_| !abandoned.is_set());
    if let Some(played) = task.played {
        for reached in stages(REVIEW_STRIDE) {
            player.review(played, reached)?;
        }
        return player.review(played, if abandoned.is_set() { 1 } else { visits });
    }
    for reached in stages(player.style().stride()) {
        player.search_to(reached)?;
    }
    player.search_to(if abandoned.is_set() { 1 } else { visits })?;
    player.conclude()
}

fn analysis(thought: Thought, task: &Task, model_steps: u64) -> proto::Analysis {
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
    proto::Analysis {
        to_move: proto::Color::from(task.game.to_move()).into(),
        win_rate: thought.value.win_rate(),
        lead: thought.value.lead,
        visits: thought.visits,
        moves: thought.lines.iter().map(describe).collect(),
        choice: thought.choice.to_string(),
        resign: thought.would_resign,
        model_steps,
        ownership: thought.ownership,
        policy: thought.policy,
    }
}
