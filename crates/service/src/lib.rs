//! Tianyuan's protobuf messages, their conversions to and from [`tianyuan_rules`], and a client.
//! The default features add the `tianyuan` binary.
//!
//! ```
//! use tianyuan_rules::Record;
//! use tianyuan_service::proto;
//!
//! let game = proto::Game { size: Some(99), ..Default::default() };
//! assert_eq!(Record::try_from(&game).unwrap_err().field(), "size");
//! ```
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

// The hidden modules are shared by our two binaries, and are no part of the public surface.
#[doc(hidden)]
#[cfg(feature = "server")]
pub mod completions;
mod convert;
#[doc(hidden)]
pub mod file;
#[doc(hidden)]
#[cfg(feature = "server")]
#[cfg_attr(
    not(feature = "games"),
    allow(dead_code, reason = "the engine's server needs only part")
)]
pub mod server;
#[cfg(feature = "games")]
mod store;
#[doc(hidden)]
pub mod telemetry;

pub use convert::InvalidField;
// The messages and the clients are made of their types, so a user needs these very versions.
pub use {prost, tonic};

/// The messages of `tianyuan.v1`. Later releases add fields, so build them with
/// `..Default::default()`.
#[allow(missing_docs, clippy::large_enum_variant, clippy::doc_markdown, reason = "generated")]
pub mod proto {
    tonic::include_proto!("tianyuan.v1");
}

/// A new `request_id` for a call of `GameService`. Make it once, and keep it when you send the
/// request again.
pub fn request_id() -> String {
    hex::encode(random::<16>())
}

fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// A client of `RulesService`.
pub type RulesClient = proto::rules_service_client::RulesServiceClient<tonic::transport::Channel>;

/// A client of `GameService`.
pub type GameClient = proto::game_service_client::GameServiceClient<tonic::transport::Channel>;

/// A client of `EngineService`.
pub type EngineClient =
    proto::engine_service_client::EngineServiceClient<tonic::transport::Channel>;
