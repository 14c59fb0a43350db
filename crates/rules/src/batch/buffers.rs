//! Where a step writes.

use super::config::check_length;
use super::{BatchConfig, BatchError};

/// Declares each buffer once, with the number of values that one game has in it.
macro_rules! buffers {
    ($config:ident => $($(#[$doc:meta])* $name:ident: [$value:ty; $each:expr],)*) => {
        /// Where a step writes. Leave out what you do not need, and it is not computed.
        #[derive(Debug, Default)]
        #[non_exhaustive]
        pub struct Buffers<'a> {
            $($(#[$doc])* pub $name: Option<&'a mut [$value]>,)*
        }

        impl<'a> Buffers<'a> {
            pub(super) fn check(&self, $config: &BatchConfig) -> Result<(), BatchError> {
                $(if let Some(values) = &self.$name {
                    check_length(stringify!($name), values.len(), $config.games * $each)?;
                })*
                Ok(())
            }

            /// Takes away the part that belongs to so many games.
            pub(super) fn split_off(&mut self, $config: &BatchConfig, games: usize) -> Buffers<'a> {
                Buffers {
                    $($name: self.$name.as_mut().and_then(|all| all.split_off_mut(..games * $each)),)*
                }
            }
        }
    };
}

buffers! { config =>
    /// `[game][action]`: 1 where the side to move may play, superko included.
    legal: [u8; config.size.actions()],
    /// `[game][plane][row][column]`.
    observations: [u8; config.planes.values(config.size)],
    /// The same as floats.
    float_observations: [f32; config.planes.values(config.size)],
    /// The same as bits, each game's as [`Game::write_packed_planes`](crate::Game::write_packed_planes)
    /// lays them out.
    packed_observations: [u64; config.planes.packed_words(config.size)],
    /// `[game]`: the side to move, 0 for Black and 1 for White.
    to_move: [u8; 1],
    /// `[game]`: for the side that just moved, 1 for a win and −1 for a loss if two passes ended
    /// the game; otherwise 0. See also [`BatchConfig::counts_truncated`].
    rewards: [f32; 1],
    /// `[game]`: whether two passes ended the game.
    terminated: [bool; 1],
    /// `[game]`: whether the move cap cut it off.
    truncated: [bool; 1],
    /// `[game][row][column]`: where a game has ended or been cut off, 1 for Black's area as the board
    /// stands and −1 for White's. Otherwise 0.
    ownership: [i8; config.size.points()],
    /// `[game]`: where a game has ended or been cut off, Black's lead by that area, with komi.
    /// Otherwise 0.
    black_leads: [f32; 1],
    /// `[game]`: a hash of the stones and the side to move. It is the same in every batch of that board.
    hashes: [u64; 1],
}
