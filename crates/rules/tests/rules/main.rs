//! The rules through their public API: diagrams that a Go player can check, and seeded games held
//! against a slow model.

mod diagram;
mod model;
mod random;

mod batch;
mod capture;
mod count;
mod ending;
mod estimate;
mod fate;
mod finish;
mod game;
mod handicap;
mod ladder;
mod life;
mod notation;
mod picture;
mod playout;
mod preset;
mod referee;
mod repetition;
mod sgf;
mod symmetry;
