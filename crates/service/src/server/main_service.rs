//! What `tianyuan serve` serves: the rules, the games, the page, and a way to an engine.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::engine::EngineProxy;
use super::rules_service::RulesHandler;
use super::stubs::engine_service_server::{self, EngineServiceServer};
use super::stubs::game_service_server::{self, GameServiceServer};
use super::stubs::rules_service_server::{self, RulesServiceServer};
use super::{Config, Games, Links, Services, configured, serve_routes};

/// How often the engine is asked for its health.
const PROBE_EVERY: Duration = Duration::from_millis(500);

/// Serves until `stop` ends. Then health turns to not serving, and the calls under way finish.
pub async fn serve(
    games: Games,
    proxy: Arc<EngineProxy>,
    config: Config,
    stop: impl Future<Output = ()> + Send,
) {
    let rules = RulesHandler { limits: config.limits, workers: config.workers.clone() };
    let mut names = vec![rules_service_server::SERVICE_NAME, game_service_server::SERVICE_NAME];
    let has_engine = proxy.is_given();
    names.extend(has_engine.then_some(engine_service_server::SERVICE_NAME));
    // So that the first health check is right.
    let has_answered = tokio::time::timeout(PROBE_EVERY, proxy.probe()).await == Ok(true);
    let routes = Routes::new(configured!(RulesServiceServer::new(rules), config))
        .add_service(configured!(GameServiceServer::new(games.clone()), config))
        .add_service(configured!(EngineServiceServer::from_arc(proxy.clone()), config));
    let linked = games.clone();
    let until_stopped = Box::new(move |health: HealthReporter| {
        async move {
            tokio::select! {
                () = stop => games.stop(),
                () = report_store(&games, &health) => {}
                () = report_engine(&proxy, has_answered, &health), if has_engine => {}
            }
        }
        .boxed()
    });
    let links: Links = Box::new(move |id| {
        let games = linked.clone();
        async move { games.has(&id).await }.boxed()
    });
    let down = (!has_answered).then_some(engine_service_server::SERVICE_NAME);
    serve_routes(Services { routes, names, down, links: Some(links) }, config, until_stopped).await
}

async fn report_engine(proxy: &EngineProxy, mut is_up: bool, health: &HealthReporter) {
    metrics::describe_gauge!("tianyuan_engine_up", "1 if the service's engine would take a call.");
    loop {
        metrics::gauge!("tianyuan_engine_up").set(u8::from(is_up));
        let status = if is_up { ServingStatus::Serving } else { ServingStatus::NotServing };
        health.set_service_status(engine_service_server::SERVICE_NAME, status).await;
        tokio::time::sleep(PROBE_EVERY).await;
        while proxy.probe().await == is_up {
            tokio::time::sleep(PROBE_EVERY).await;
        }
        is_up = !is_up;
    }
}

/// The server as a whole stays healthy without its store, since `RulesService` goes on.
async fn report_store(games: &Games, health: &HealthReporter) {
    for is_up in [true, false].into_iter().cycle() {
        games.until_up_is_not(is_up).await;
        let status = if is_up { ServingStatus::NotServing } else { ServingStatus::Serving };
        health.set_service_status(game_service_server::SERVICE_NAME, status).await;
    }
}
