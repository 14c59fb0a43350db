//! Trains a Go policy/value net by self-play, and plays with it.
//!
//! Each module uses only those listed below it.
//!
//! | module | job |
//! |---|---|
//! | [`gtp`] | an engine for the Go Text Protocol |
//! | [`report`] | runs as an HTML page |
//! | [`train`] | a run's settings, threads and pacing |
//! | [`run`] | a run's store: bytes and messages, in a folder or in S3 |
//! | [`learn`] | the replay window, and with the `torch` feature the loader, the loss and the optimiser |
//! | [`play`] | one game driver for self-play, ratings and matches, and a player for single positions |
//! | [`eval`] | evaluators, which take a batch and answer it later: in int8, or through tch |
//! | [`model`] | a net's design, its weights and its file |
//! | [`features`] | encoders, which turn a game into a net's input |
//! | [`search`] | the tree search, which hands out positions and never sees a net |
//!
//! Without the `torch` feature, it needs no libtorch, and does everything but train.
//!
//! ```
//! use tianyuan_rules::{Game, Move};
//! use tianyuan_selfplay::eval::{Backend, LoadedNet};
//! use tianyuan_selfplay::model::Model;
//! use tianyuan_selfplay::play::{Player, Style};
//! use tianyuan_selfplay::search::Scoring;
//!
//! let model = Model::built_in();
//! let (game, komi) = (Game::new(model.terms.size, model.terms.rules), model.terms.komi);
//! let net = LoadedNet::new(&Backend::int8(), model, 1)?;
//! let mut player = Player::new(&net, Style::default(), 0);
//! player.look_at(&game, Scoring::of(&game, komi, 0), &[]);
//! assert_ne!(player.think(100, None)?.choice, Move::Pass);
//! # anyhow::Ok(())
//! ```

pub mod eval;
pub mod features;
pub mod gtp;
pub mod learn;
pub mod model;
pub mod play;
pub mod report;
pub mod run;
pub mod search;
pub mod train;

mod format;
mod stored_game;
mod terms;

pub use format::NewerFormat;
pub use stored_game::StoredGame;
pub use terms::{Mix, MixedTerms, Terms};

/// The generator behind every seed. It gives the same numbers on every platform.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// The number of threads to use: those asked for, or one a core.
pub fn threads(asked: Option<impl Into<usize>>) -> usize {
    asked.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), Into::into)
}
