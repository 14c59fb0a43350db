//! The servers. Each answers gRPC, gRPC-Web and JSON on one port, with health and reflection.

mod batch;
#[cfg(feature = "games")]
mod engine_proxy;
mod engine_service;
#[cfg(feature = "games")]
mod games;
mod grpc_metrics;
#[cfg(feature = "games")]
mod main_service;
mod questions;
mod rules_service;
mod status;
mod web;
mod workers;

pub use engine_service::Engine;
#[cfg(feature = "games")]
pub use {
    crate::store::{Database, StoreError},
    games::{GameConfig, Games},
    main_service::serve,
};

use std::sync::Arc;
use std::time::Duration;

use http::HeaderValue;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;
use tonic_web::GrpcWebLayer;
use tower::layer::layer_fn;
use tower::util::MapResponseLayer;

use engine_service::Thinker;
use grpc_metrics::GrpcMetrics;
use stubs::engine_service_server::{self, EngineServiceServer};
use web::{Json, Web};
use workers::Workers;

mod stubs {
    include!(concat!(env!("OUT_DIR"), "/server/tianyuan.v1.rs"));
}

const DESCRIPTORS: [&[u8]; 2] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin")),
    tonic_health::pb::FILE_DESCRIPTOR_SET,
];

/// The limits that an operator can set.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// The largest request, in bytes.
    pub request_bytes: usize,
    /// The most questions in a batch.
    pub batch_questions: usize,
    /// How long calls under way may take to finish once the server is told to stop.
    pub drain: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Limits { request_bytes: 4 << 20, batch_questions: 10_000, drain: Duration::from_secs(10) }
    }
}

/// The server stopped for another reason than being told to.
#[derive(Debug, thiserror::Error)]
#[error("the gRPC server failed")]
pub struct ServeError(#[source] Box<dyn std::error::Error + Send + Sync>);

/// How a server is run.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Config {
    /// What it refuses.
    pub limits: Limits,
    /// The other sites whose pages may call it; `*` for all.
    pub allowed_origins: Vec<HeaderValue>,
}

/// What a server has beside health and reflection.
struct Offer {
    routes: Routes,
    names: Vec<&'static str>,
    workers: Workers,
    has_page: bool,
}

/// Serves `EngineService` until `stop` ends. Then health turns to not serving, and the calls under
/// way finish.
pub async fn serve_engine(
    engine: impl Engine,
    listener: TcpListener,
    config: Config,
    stop: impl Future<Output = ()>,
) -> Result<(), ServeError> {
    let workers = Workers::one_per_core();
    let engine = EngineServiceServer::new(Thinker::new(engine, workers.clone()))
        .max_decoding_message_size(config.limits.request_bytes);
    let (routes, names) = (Routes::new(engine), vec![engine_service_server::SERVICE_NAME]);
    let offer = Offer { routes, names, workers, has_page: false };
    serve_routes(offer, listener, config, async |_| stop.await).await
}

async fn serve_routes(
    Offer { routes, names, workers, has_page }: Offer,
    listener: TcpListener,
    Config { limits, allowed_origins }: Config,
    until_stopped: impl AsyncFnOnce(HealthReporter),
) -> Result<(), ServeError> {
    const HEALTH: &str = "grpc.health.v1.Health";
    const REFLECTION: [&str; 2] =
        ["grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection"];
    questions::describe_metrics();
    let (mut health, health_service) = tonic_health::server::health_reporter();
    for name in &names {
        health.set_service_status(name, ServingStatus::Serving).await;
    }
    let served = [&names[..], &[HEALTH], &REFLECTION].concat();
    // Each version of reflection can describe only itself, so it does not list the other.
    let reflection = |own: &str| {
        let builder = tonic_reflection::server::Builder::configure();
        let builder = names
            .iter()
            .copied()
            .chain([HEALTH, own])
            .fold(builder, |builder, name| builder.with_service_name(name));
        DESCRIPTORS
            .into_iter()
            .fold(builder, |builder, set| builder.register_encoded_file_descriptor_set(set))
    };
    let json = Arc::new(Json::new(limits, workers));
    let router = Server::builder()
        .accept_http1(true)
        .layer(web::cross_origin(allowed_origins))
        .layer(layer_fn(move |grpc| Web { grpc, json: json.clone(), has_page }))
        .layer(GrpcWebLayer::new())
        .layer(GrpcMetrics::new(&DESCRIPTORS, &served))
        .layer(MapResponseLayer::new(move |response| status::clarify_response(response, &limits)))
        .add_routes(routes)
        .add_service(health_service)
        .add_service(
            reflection(REFLECTION[0]).build_v1().map_err(|error| ServeError(error.into()))?,
        )
        .add_service(
            reflection(REFLECTION[1]).build_v1alpha().map_err(|error| ServeError(error.into()))?,
        );

    let (start_draining, draining) = oneshot::channel::<()>();
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    let serving = router.serve_with_incoming_shutdown(incoming, async { drop(draining.await) });
    let stopping = async {
        until_stopped(health.clone()).await;
        tracing::info!("stopping: finishing the calls under way");
        for service in names.iter().copied().chain([""]) {
            health.set_service_status(service, ServingStatus::NotServing).await;
        }
        // Lets the watchers hear that, then ends their streams, which would hold up the drain.
        tokio::time::sleep(Duration::from_millis(20)).await;
        for service in names.iter().copied().chain([""]) {
            health.clear_service_status(service).await;
        }
        drop(start_draining);
        tokio::time::sleep(limits.drain).await;
        tracing::warn!(
            seconds = limits.drain.as_secs_f64(),
            "calls still open after the drain were cut off"
        );
    };
    tokio::select! {
        served = serving => served.map_err(|error| ServeError(error.into())),
        () = stopping => Ok(()),
    }
}
