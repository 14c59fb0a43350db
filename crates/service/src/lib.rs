//! Tianyuan's protobuf messages, their conversions to and from [`tianyuan_rules`], a client, and the
//! metrics exporter. With the default `server` feature, also the gRPC server.
//!
//! ```no_run
//! use tianyuan_service::{RulesClient, proto};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let mut client = RulesClient::connect("http://127.0.0.1:50051").await?;
//! let game = proto::Game { size: Some(9), moves: vec!["E5".into()], ..Default::default() };
//! let request = proto::ScoreRequest { game: Some(game), ..Default::default() };
//! println!("{}", client.score(request).await?.into_inner().result);
//! # Ok(())
//! # }
//! ```

mod convert;
// Shared by our two binaries, and no part of the public surface.
#[doc(hidden)]
pub mod file;
#[cfg(feature = "server")]
pub mod server;
pub mod telemetry;

pub use convert::InvalidField;

/// The messages of `tianyuan.v1`. Later releases add fields, so build them with
/// `..Default::default()`.
#[allow(missing_docs, clippy::large_enum_variant, clippy::doc_markdown, reason = "generated")]
pub mod proto {
    tonic::include_proto!("tianyuan.v1");
}

/// A client of `RulesService`.
pub type RulesClient = proto::rules_service_client::RulesServiceClient<tonic::transport::Channel>;

/// A client of `EngineService`.
pub type EngineClient =
    proto::engine_service_client::EngineServiceClient<tonic::transport::Channel>;
