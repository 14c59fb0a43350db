//! Sixteen channels of one point, which is the unit that every pass works in.

use std::ops::{Deref, DerefMut};

/// The channels that are worked on at once.
pub const LANES: usize = 16;

/// It is aligned, so that loading it touches one cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes<T = f32>(pub [T; LANES]);

impl Lanes {
    /// Up to [`LANES`] values, and then zeros.
    pub fn padded(values: &[f32]) -> Lanes {
        Lanes(std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0)))
    }
}

impl<T> Deref for Lanes<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Lanes<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
