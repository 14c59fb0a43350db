//! Asking the memory ahead of time for what a move will touch. None of this changes any result.

use super::Board;
use crate::simd::fetch;

impl<const W: usize> Board<W> {
    #[inline(always)]
    pub fn fetch_header(&self) {
        let start = std::ptr::from_ref(self).cast::<u8>();
        let length = std::mem::offset_of!(Self, labels);
        for offset in (0..length).step_by(64).chain([length - 1]) {
            fetch(start.wrapping_add(offset));
        }
    }

    /// `action` may be any number.
    #[inline(always)]
    pub fn fetch_point(&self, action: usize) {
        let width = self.grid.size.width();
        fetch(self.labels.address(action.saturating_sub(width)));
        fetch(self.labels.address(action));
        fetch(self.labels.address(action + width));
        fetch(self.next.address(action));
        fetch(self.tallies.address(action));
    }

    #[inline(always)]
    pub fn fetch_chains_around(&self, action: usize) {
        for neighbor in self.grid.around(action.min(self.grid.spare())) {
            let head = self.labels[neighbor].head();
            fetch(self.tallies.address(head));
            fetch(self.next.address(head));
        }
    }
}
