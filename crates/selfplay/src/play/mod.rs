//! Playing games.
//!
//! One [`Driver`] plays all whole games, many at once. What differs between self-play, a rating and a
//! match is only who the [`Players`] are. A [`Player`] thinks about single positions, for front ends
//! whose game is run by somebody else. [`Halves`] runs drivers for a caller that has a net of its own.

pub mod contest;
mod driver;
mod elo;
mod halves;
mod opening;
mod passing;
mod player;
mod rating;
mod selfplay;
mod single;
pub mod standings;
mod starts;
mod thinker;
mod thought;

pub use driver::{Driver, Players, Round, Searching, Start, Turn};
pub use elo::Rating;
pub use halves::{Halves, Net};
pub use passing::capture_of_dead_stones;
pub use player::Player;
pub use rating::{RATING_GAMES_AT_ONCE, rate};
pub use selfplay::{Root, SelfPlay, SelfPlayConfig};
pub use single::{SingleSearch, choice_with_cleanup};
pub use starts::Records;
pub use thinker::{DEFAULT_VISITS, MOST_VISITS, Style};
pub use thought::Thought;

#[cfg(test)]
mod tests;
