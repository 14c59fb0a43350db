//! A net of our own behind `EngineService`. It is searched on the threads for heavy work.

use std::future::ready;
use std::sync::Arc;

use futures::future::BoxFuture;
use futures::stream::{self, BoxStream};
use futures::{FutureExt, Stream, StreamExt};
use tianyuan_rules::{Rules, Size};
use tokio::sync::mpsc;
use tonic::service::Routes;
use tonic::{Request, Status};

use super::handler::EngineHandler;
use super::review::Positions;
use super::{Reviews, Searcher, Task};
use crate::proto;
use crate::server::encoded::Encoded;
use crate::server::status::CallError;
use crate::server::stubs::engine_service_server::{
    EngineService, EngineServiceServer, SERVICE_NAME,
};
use crate::server::workers::{Abandoned, Workers};
use crate::server::{Config, Services, configured, serve_routes};

/// A review is cut into stretches of so many positions, which are searched side by side. Within one,
/// each search starts from the tree of the last. The figures do not depend on the number of cores.
const STRETCH: usize = 32;

/// The nets that [`serve_engine`] offers.
pub trait Engine: Send + Sync + 'static {
    /// The most visits that a request may ask for.
    fn visit_limit(&self) -> u32;

    /// The net for one request.
    fn net(&self, built_in: bool) -> Arc<dyn Net>;
}

/// Searches a game's positions, which it is given in their order.
pub type Reviewer = Box<dyn FnMut(&Task, &Abandoned) -> anyhow::Result<proto::Analysis> + Send>;

/// One model. An error is the server's own fault, such as a device that has failed.
pub trait Net: Send + Sync {
    /// What answers call it.
    fn name(&self) -> String;

    /// How these terms lie outside what it was trained for.
    fn warnings(&self, size: Size, rules: &Rules) -> Vec<String>;

    /// Searches one position. Once it is `abandoned`, nobody will read the answer.
    fn analyze(
        &self,
        task: &Task,
        visits: Option<u32>,
        abandoned: &Abandoned,
    ) -> anyhow::Result<proto::Analysis>;

    /// Starts on a stretch of a review.
    fn reviewer(&self, visits: Option<u32>) -> Reviewer;
}

fn handler(engine: impl Engine, workers: Workers) -> EngineHandler {
    let (visit_limit, threads) = (engine.visit_limit(), workers.clone());
    let searcher = move |built_in| -> Arc<dyn Searcher> {
        Arc::new(OwnSearcher { net: engine.net(built_in), workers: threads.clone() })
    };
    EngineHandler::new(searcher, visit_limit, workers)
}

/// Serves `EngineService` until `stop` ends, and the calls under way have finished.
pub async fn serve_engine(
    engine: impl Engine,
    config: Config,
    stop: impl Future<Output = ()> + Send,
) {
    let service = EngineServiceServer::new(handler(engine, config.workers.clone()));
    let routes = Routes::new(configured!(service, config));
    let services = Services { routes, names: vec![SERVICE_NAME], down: None, links: None };
    serve_routes(services, config, Box::new(|_| Box::pin(stop))).await;
}

/// The answers to a `Review` on so many threads, without a server.
pub async fn review(
    engine: impl Engine,
    request: &proto::ReviewRequest,
    threads: usize,
) -> Result<Reviews, Status> {
    let handler = handler(engine, Workers::new(threads, std::time::Duration::MAX));
    Ok(handler.review(Request::new(Encoded::of(request))).await?.into_inner())
}

struct OwnSearcher {
    net: Arc<dyn Net>,
    workers: Workers,
}

fn failed(error: anyhow::Error) -> Status {
    tracing::error!("a search failed: {error:#}");
    CallError::Internal("the search failed".into()).into()
}

impl Searcher for OwnSearcher {
    fn name(&self) -> String {
        self.net.name()
    }

    fn warnings(&self, size: Size, rules: &Rules) -> Vec<String> {
        self.net.warnings(size, rules)
    }

    fn analyze(
        self: Arc<Self>,
        task: Task,
        visits: Option<u32>,
    ) -> BoxFuture<'static, Result<(proto::Analysis, Vec<String>), Status>> {
        let net = self.net.clone();
        let search = move |abandoned| net.analyze(&task, visits, &abandoned);
        async move { Ok((self.workers.run(search).await?.map_err(failed)?, Vec::new())) }.boxed()
    }

    fn review(
        self: Arc<Self>,
        positions: Positions,
        visits: Option<u32>,
    ) -> BoxStream<'static, Result<proto::Analysis, Status>> {
        let (numbers, cores) = (Vec::from_iter(positions.numbers()), self.workers.cores());
        let stretches = numbers.chunk_by(|_, next| next % STRETCH > 0).map(<[_]>::to_vec);
        let start = move |numbers| ready(self.start_stretch(positions.clone(), numbers, visits));
        stream::iter(Vec::from_iter(stretches)).map(start).buffered(cores).flatten().boxed()
    }
}

impl OwnSearcher {
    /// It gives its core back after each position, so that a review holds up no other call for long.
    fn start_stretch(
        &self,
        positions: Positions,
        numbers: Vec<usize>,
        visits: Option<u32>,
    ) -> impl Stream<Item = Result<proto::Analysis, Status>> + use<> {
        let (sender, mut receiver) = mpsc::channel(STRETCH);
        let (workers, mut reviewer) = (self.workers.clone(), self.net.reviewer(visits));
        tokio::spawn(async move {
            let search = async {
                for number in numbers {
                    let positions = positions.clone();
                    let step =
                        move |abandoned| (reviewer(&positions.task(number), &abandoned), reviewer);
                    let (found, same) = workers.go_on(step).await?;
                    reviewer = same;
                    drop(sender.send(Ok(found.map_err(failed)?)).await);
                }
                Ok(())
            };
            tokio::select! {
                () = sender.closed() => {}
                ended = search => if let Err(status) = ended {
                    drop(sender.send(Err(status)).await);
                },
            }
        });
        stream::poll_fn(move |context| receiver.poll_recv(context))
    }
}
