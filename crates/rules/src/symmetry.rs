//! Turning and mirroring the board.

use crate::Size;

/// One of the eight ways to turn or mirror a square board, four of which fit a rectangle too.
///
/// ```
/// # use tianyuan_rules::{Size, Symmetry};
/// let size = Size::new(3, 2)?;
/// let corners: Vec<_> = Symmetry::of(size).iter().map(|it| it.apply(size, 0)).collect();
/// assert_eq!(corners, [0, 2, 3, 5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symmetry(u8);

impl Symmetry {
    /// Leaves the board as it is.
    pub const IDENTITY: Symmetry = Symmetry(0);

    pub(crate) const ALL: [Symmetry; 8] = {
        let mut all = [Symmetry(0); 8];
        let mut bits = 0;
        while bits < 8 {
            all[bits] = Symmetry(bits as u8);
            bits += 1;
        }
        all
    };

    /// Those that map a board of this size onto itself, the identity first.
    pub fn of(size: Size) -> &'static [Symmetry] {
        &Symmetry::ALL[..if size.width() == size.height() { 8 } else { 4 }]
    }

    /// Where an action goes. A pass stays a pass.
    pub fn apply(self, size: Size, action: usize) -> usize {
        if action >= size.points() {
            return action;
        }
        let (width, height) = (size.width() as isize, size.height() as isize);
        // Twice the offset from the centre, so that it is whole on even boards too.
        let across = 2 * (action as isize % width) - (width - 1);
        let down = 2 * (action as isize / width) - (height - 1);
        let (across, down) = self.turn(across, down);
        let (width, height) = if self.0 & 4 == 0 { (width, height) } else { (height, width) };
        ((down + height - 1) / 2 * width + (across + width - 1) / 2) as usize
    }

    /// The one that undoes it.
    pub fn inverse(self) -> Symmetry {
        // Swapping the axes also swaps which of them is mirrored.
        if matches!(self.0, 5 | 6) { Symmetry(self.0 ^ 3) } else { self }
    }

    /// Where an offset points afterwards.
    pub(crate) fn turn(self, across: isize, down: isize) -> (isize, isize) {
        let across = if self.0 & 1 == 0 { across } else { -across };
        let down = if self.0 & 2 == 0 { down } else { -down };
        if self.0 & 4 == 0 { (across, down) } else { (down, across) }
    }
}
