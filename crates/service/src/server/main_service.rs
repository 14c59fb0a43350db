//! What `tianyuan serve` serves: the rules, the games, the page, and a way to an engine.

use std::time::Duration;

use tonic::service::Routes;
use tonic::transport::Endpoint;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::engine_proxy::EngineProxy;
use super::rules_service::Rules;
use super::stubs::engine_service_server::{self, EngineServiceServer};
use super::stubs::game_service_server::{self, GameServiceServer};
use super::stubs::rules_service_server::{self, RulesServiceServer};
use super::{Config, Games, Offer, Workers, serve_routes};

/// The threads for heavy work, which the games share with the questions.
pub(super) fn workers(config: &Config) -> Workers {
    Workers::one_per_core(config.limits.wait.unwrap_or(Duration::from_millis(500)))
}

/// Serves until `stop` ends. Then health turns to not serving, and the calls under way finish.
pub async fn serve(
    games: Games,
    engine: Option<Endpoint>,
    config: Config,
    stop: impl Future<Output = ()>,
) {
    let (bytes, workers) = (config.limits.request_bytes, games.workers.clone());
    let rules = RulesServiceServer::new(Rules { limits: config.limits, workers: workers.clone() });
    let mut names = vec![rules_service_server::SERVICE_NAME, game_service_server::SERVICE_NAME];
    names.extend(engine.is_some().then_some(engine_service_server::SERVICE_NAME));
    let proxy = EngineServiceServer::new(EngineProxy::new(engine));
    let routes = Routes::new(rules.max_decoding_message_size(bytes))
        .add_service(GameServiceServer::new(games.clone()).max_decoding_message_size(bytes))
        .add_service(proxy.max_decoding_message_size(bytes));
    let until_stopped = async |health: HealthReporter| {
        tokio::select! {
            () = stop => games.stop(),
            () = report_store(&games, health) => {}
        }
    };
    serve_routes(Offer { routes, names, workers, has_page: true }, config, until_stopped).await
}

/// The server as a whole stays healthy without its store, since `RulesService` goes on.
async fn report_store(games: &Games, health: HealthReporter) {
    for is_up in [true, false].into_iter().cycle() {
        games.until_up_is_not(is_up).await;
        let status = if is_up { ServingStatus::NotServing } else { ServingStatus::Serving };
        health.set_service_status(game_service_server::SERVICE_NAME, status).await;
    }
}
