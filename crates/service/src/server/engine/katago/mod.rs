//! KataGo's analysis engine behind `EngineService`, as its `docs/Analysis_Engine.md` describes it.

mod answer;
mod process;
mod query;

use std::sync::Arc;

use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt, TryStreamExt};
use tianyuan_rules::{LongCycle, Rules, Size};
use tonic::Status;

use super::handler::EngineHandler;
use super::review::Positions;
use super::{Searcher, Task};
use crate::proto;
use crate::server::workers::Workers;
pub(super) use process::KataGo;

const VISIT_LIMIT: u32 = 100_000;
/// The positions of one review that KataGo has at once, to fill its batches with.
const POSITIONS_AT_ONCE: usize = 32;
/// The sides of the boards that its published nets were trained on.
const SIDES: std::ops::RangeInclusive<usize> = 7..=19;

impl KataGo {
    pub fn handler(self: &Arc<Self>, workers: Workers) -> EngineHandler {
        let katago = self.clone();
        let searcher = move |_| -> Arc<dyn Searcher> { katago.clone() };
        EngineHandler::new(searcher, VISIT_LIMIT, workers)
    }

    async fn search(
        self: Arc<Self>,
        task: Task,
        visits: Option<u32>,
        priority: i32,
    ) -> Result<(proto::Analysis, Vec<String>), Status> {
        let (found, warnings) = self.ask(query::of(&task, visits, priority)).await?;
        Ok((answer::read(found, &task.game)?, warnings))
    }
}

impl Searcher for KataGo {
    fn name(&self) -> String {
        self.model()
    }

    fn warnings(&self, size: Size, rules: &Rules) -> Vec<String> {
        let is_usual = SIDES.contains(&size.width()) && SIDES.contains(&size.height());
        let lacks = [
            (!is_usual).then(|| format!("KataGo's nets are not trained for a {size} board")),
            rules.black_wins_ties.then(|| "KataGo takes a level count for a draw".into()),
            (rules.long_cycle == LongCycle::Draw)
                .then(|| "KataGo knows no draw by a long cycle".into()),
        ];
        lacks.into_iter().flatten().collect()
    }

    fn analyze(
        self: Arc<Self>,
        task: Task,
        visits: Option<u32>,
    ) -> BoxFuture<'static, Result<(proto::Analysis, Vec<String>), Status>> {
        self.search(task, visits, 0).boxed()
    }

    /// Somebody waits for a move sooner than for a review, so these come last.
    fn review(
        self: Arc<Self>,
        positions: Positions,
        visits: Option<u32>,
    ) -> BoxStream<'static, Result<proto::Analysis, Status>> {
        let numbers = stream::iter(positions.numbers());
        let searches =
            numbers.map(move |number| self.clone().search(positions.task(number), visits, -1));
        searches.buffered(POSITIONS_AT_ONCE).map_ok(|(analysis, _)| analysis).boxed()
    }
}
