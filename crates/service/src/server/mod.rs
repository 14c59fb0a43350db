//! The servers. Each answers gRPC, gRPC-Web and JSON on one port, with health and reflection.
//!
//! ```text
//! connection → web → gRPC-Web → metrics and traces → admission → a service → workers, if it is heavy
//! ```

mod access;
mod admission;
mod batch;
mod connection;
mod encoded;
mod engine;
mod flags;
#[cfg(feature = "games")]
mod games;
mod grpc_metrics;
mod katago_rules;
mod keys;
#[cfg(feature = "games")]
mod main_service;
mod questions;
mod quota;
mod reload;
mod rules_service;
mod status;
mod traces;
mod web;
mod workers;

pub use engine::{Engine, Net, Reviewer, Reviews, Task, review, serve_engine};
pub use flags::{Config, Flags, plain_url, some_seconds};
pub use katago_rules::katago_rules;
pub use workers::Abandoned;
#[cfg(feature = "games")]
pub use {
    crate::store::{Copied, Database, StoreError},
    engine::{EngineProxy, EngineSource},
    games::{GameConfig, Games, back_up, restore},
    main_service::serve,
};

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use tokio::sync::watch;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;
use tonic_web::GrpcWebLayer;
use tower::ServiceBuilder;
use tower::util::BoxCloneSyncService;

use admission::Admission;
use connection::{Acceptor, Load};
use flags::Limits;
use grpc_metrics::GrpcMetrics;
use web::{Json, Links, Web};

mod stubs {
    include!(concat!(env!("OUT_DIR"), "/server/tianyuan.v1.rs"));
}

const DESCRIPTORS: [&[u8]; 2] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin")),
    tonic_health::pb::FILE_DESCRIPTOR_SET,
];
const HEALTH: &str = "grpc.health.v1.Health";
const REFLECTION: [&str; 2] =
    ["grpc.reflection.v1.ServerReflection", "grpc.reflection.v1alpha.ServerReflection"];

/// Gives one of the generated servers the request limit, and gzip.
macro_rules! configured {
    ($server:expr, $config:expr) => {
        $server
            .max_decoding_message_size($config.limits.request_bytes)
            .accept_compressed(tonic::codec::CompressionEncoding::Gzip)
            .send_compressed(tonic::codec::CompressionEncoding::Gzip)
    };
}
use configured;

/// What a server has beside health and reflection.
struct Services {
    routes: Routes,
    names: Vec<&'static str>,
    /// One of them that is not serving at the start.
    down: Option<&'static str>,
    /// Only a server with games has the page.
    links: Option<Links>,
}

type UntilStopped<'a> = Box<dyn FnOnce(HealthReporter) -> BoxFuture<'a, ()> + Send + 'a>;

/// Serves until it is stopped. Then health turns to not serving, and the calls under way finish.
/// The future is boxed so that it is compiled here, and not again in each binary that awaits it.
#[inline(never)]
fn serve_routes(
    services: Services,
    config: Config,
    until_stopped: UntilStopped<'_>,
) -> BoxFuture<'_, ()> {
    Box::pin(serve_and_drain(services, config, until_stopped))
}

async fn serve_and_drain(
    Services { routes, names, down, links }: Services,
    Config { listener, limits, tls, access, allowed_origins, traces, workers }: Config,
    until_stopped: UntilStopped<'_>,
) {
    questions::describe_metrics();
    let (mut health, health_service) = tonic_health::server::health_reporter();
    for &name in &names {
        let status =
            if down == Some(name) { ServingStatus::NotServing } else { ServingStatus::Serving };
        health.set_service_status(name, status).await;
    }
    let served = [&names[..], &[HEALTH], &REFLECTION].concat();
    let load = Load::new(limits);
    let (access, has_page) = (Arc::new(access), links.is_some());
    let json = Arc::new(Json::new(limits, workers, load.clone(), links));
    let routes = ServiceBuilder::new()
        .layer(web::cross_origin(allowed_origins))
        .layer_fn(|grpc| Web { grpc, json: json.clone(), access: access.clone(), has_page })
        .layer(GrpcWebLayer::new())
        .layer(GrpcMetrics::new(&DESCRIPTORS, &served, traces.clone()))
        .layer_fn(|inner| Admission { inner, load: load.clone(), keys: access.keys.clone() })
        .map_response(move |response| status::clarify_response(response, &limits))
        .service(with_reflection(routes.add_service(health_service), &names).prepare());

    let (drain, is_draining) = watch::channel(false);
    let acceptor =
        Acceptor { routes: BoxCloneSyncService::new(routes), tls, limits, load, is_draining };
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
        drain.send_replace(true);
        tokio::time::sleep(limits.drain).await;
        tracing::warn!(
            seconds = limits.drain.as_secs_f64(),
            "calls still open after the drain were cut off"
        );
    };
    tokio::select! {
        () = acceptor.serve(listener) => {}
        () = stopping => {}
    }
    if let Some(traces) = traces {
        traces.flush().await;
    }
}

/// Each version of reflection can describe only itself, so it does not list the other.
fn with_reflection(routes: Routes, names: &[&str]) -> Routes {
    let reflection = |own: &str| {
        let builder = tonic_reflection::server::Builder::configure();
        let builder = names
            .iter()
            .copied()
            .chain([HEALTH, own])
            .fold(builder, |it, name| it.with_service_name(name));
        DESCRIPTORS
            .into_iter()
            .fold(builder, |it, set| it.register_encoded_file_descriptor_set(set))
    };
    routes
        .add_service(reflection(REFLECTION[0]).build_v1().expect("built in"))
        .add_service(reflection(REFLECTION[1]).build_v1alpha().expect("built in"))
}
