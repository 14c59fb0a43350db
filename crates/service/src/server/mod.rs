//! The gRPC servers: `RulesService` or `EngineService`, each with health and reflection.

mod batch;
mod engine_service;
mod grpc_metrics;
mod questions;
mod rules_service;
mod status;
mod workers;

pub use engine_service::Engine;

use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic_health::ServingStatus;
use tower::util::MapResponseLayer;

use engine_service::Thinker;
use grpc_metrics::GrpcMetrics;
use rules_service::Rules;
use stubs::engine_service_server::{self, EngineServiceServer};
use stubs::rules_service_server::{self, RulesServiceServer};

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

/// Serves `RulesService` until `stop` ends. Then health turns to not serving, and the calls under way
/// finish.
pub async fn serve(
    listener: TcpListener,
    limits: Limits,
    stop: impl Future<Output = ()>,
) -> Result<(), ServeError> {
    let rules = RulesServiceServer::new(Rules::new(&limits))
        .max_decoding_message_size(limits.request_bytes);
    serve_routes(rules_service_server::SERVICE_NAME, Routes::new(rules), listener, limits, stop)
        .await
}

/// As [`serve`], for `EngineService`.
pub async fn serve_engine(
    engine: impl Engine,
    listener: TcpListener,
    limits: Limits,
    stop: impl Future<Output = ()>,
) -> Result<(), ServeError> {
    let engine = EngineServiceServer::new(Thinker::new(engine))
        .max_decoding_message_size(limits.request_bytes);
    serve_routes(engine_service_server::SERVICE_NAME, Routes::new(engine), listener, limits, stop)
        .await
}

async fn serve_routes(
    name: &str,
    routes: Routes,
    listener: TcpListener,
    limits: Limits,
    stop: impl Future<Output = ()>,
) -> Result<(), ServeError> {
    questions::describe_metrics();
    let (mut health, health_service) = tonic_health::server::health_reporter();
    health.set_service_status(name, ServingStatus::Serving).await;
    let served = [
        name,
        "grpc.health.v1.Health",
        "grpc.reflection.v1.ServerReflection",
        "grpc.reflection.v1alpha.ServerReflection",
    ];
    // Each version of reflection can describe only itself, so it does not list the other.
    let reflection = |own: &str| {
        let builder = tonic_reflection::server::Builder::configure();
        let builder = [served[0], served[1], own]
            .into_iter()
            .fold(builder, |builder, name| builder.with_service_name(name));
        DESCRIPTORS
            .into_iter()
            .fold(builder, |builder, set| builder.register_encoded_file_descriptor_set(set))
    };
    let router = Server::builder()
        .layer(GrpcMetrics::new(&DESCRIPTORS, &served))
        .layer(MapResponseLayer::new(move |response| status::clarify_response(response, &limits)))
        .add_routes(routes)
        .add_service(health_service)
        .add_service(reflection(served[2]).build_v1().map_err(|error| ServeError(error.into()))?)
        .add_service(
            reflection(served[3]).build_v1alpha().map_err(|error| ServeError(error.into()))?,
        );

    let (start_draining, draining) = oneshot::channel::<()>();
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    let serving = router.serve_with_incoming_shutdown(incoming, async { drop(draining.await) });
    let stopping = async {
        stop.await;
        tracing::info!("stopping: finishing the calls under way");
        for service in ["", name] {
            health.set_service_status(service, ServingStatus::NotServing).await;
        }
        // Lets the watchers hear that, then ends their streams, which would hold up the drain.
        tokio::time::sleep(Duration::from_millis(20)).await;
        for service in ["", name] {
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
