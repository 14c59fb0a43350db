//! Putting a stone down and taking the captured ones off.

use super::{Board, Label, Tally};
use crate::{ByColor, Color};

impl<const W: usize> Board<W> {
    /// Plays on an empty point, takes off the captured chains or else the mover's own if it has no
    /// liberty, and reports each stone taken off.
    #[inline(always)]
    pub fn play(&mut self, color: Color, point: usize, mut removed: impl FnMut(Color, usize)) {
        let around = self.grid.around(point);
        let enemy = color.opponent();
        self.clear_ko();
        self.put(color, point);

        let mut short = 0u32;
        for (side, &neighbor) in around.iter().enumerate() {
            let label = self.labels[neighbor];
            // A neighbour in atari had its last liberty here, so it is now joined or captured.
            self.atari.remove(neighbor);
            short |= u32::from(label.is(enemy) & self.tally(label).is_short()) << side;
        }

        let (mut captured, mut last_captured) = (0, point);
        while short != 0 {
            let neighbor = around[short.trailing_zeros() as usize % 4];
            short &= short - 1;
            let label = self.labels[neighbor];
            if label.is_empty() {
                continue;
            }
            if self.tally(label).contacts() == 0 {
                captured += self.tally(label).stones();
                last_captured = neighbor;
                self.take_off(enemy, neighbor, &mut removed);
            } else {
                self.set_marks(label, true);
            }
        }

        let own = self.labels[point];
        if self.tally(own).is_short() {
            if self.tally(own).contacts() == 0 {
                self.take_off(color, point, &mut removed);
            } else {
                self.set_marks(own, true);
                if captured == 1 && self.tally(own).stones() == 1 {
                    self.open_ko(enemy, last_captured);
                }
            }
        }
    }

    #[inline(always)]
    pub fn pass(&mut self, color: Color) {
        // The passer's own ban stays: what it may not bring back is still the position from before
        // its opponent's last move. That matters only where one colour moves twice.
        self.ko[color.opponent()] = self.grid.size.points() as u16;
    }

    #[inline(always)]
    fn clear_ko(&mut self) {
        let spare = self.grid.size.points() as u16;
        self.ko = ByColor::new(spare, spare);
    }

    fn open_ko(&mut self, retaker: Color, point: usize) {
        // After a set-up with chains that had no liberty, the retake may capture more than one.
        if self.grid.neighbors(point).filter(|&stone| self.atari.contains(stone)).count() == 1 {
            self.ko[retaker] = point as u16;
        }
    }

    /// Adds a stone and joins it to its neighbours, capturing nothing.
    #[inline(always)]
    pub(super) fn put(&mut self, color: Color, point: usize) {
        let around = self.grid.around(point);
        let mut stone = Tally::STONE;
        let mut friends = 0u32;
        // The stone joins the chain of one neighbour if it can, chosen without a branch.
        let mut own = Label::new(color as u16, point);
        self.tallies[point] = Tally::default();
        self.next[point] = point as u16;
        for neighbor in around {
            let label = self.labels[neighbor];
            self.tallies[label.head()] -= Tally::contact(point);
            stone += Tally::contact_if(label.is_empty(), neighbor);
            own = std::hint::select_unpredictable(label.is(color), label, own);
        }
        for (side, &neighbor) in around.iter().enumerate() {
            let label = self.labels[neighbor];
            friends |= u32::from(label.is(color) & (label != own)) << side;
        }
        self.stones[color].insert(point);
        self.labels[point] = own;
        self.tallies[own.head()] += stone;
        self.splice(point, own.head());

        while friends != 0 {
            let other = self.labels[around[friends.trailing_zeros() as usize % 4]];
            friends &= friends - 1;
            if other != own {
                own = self.join(own, other);
            }
        }
    }

    /// Relabels the smaller chain, and returns the label that both now carry.
    #[inline(always)]
    fn join(&mut self, a: Label, b: Label) -> Label {
        let a_is_larger = self.tally(a).stones() >= self.tally(b).stones();
        let (large, small) = std::hint::select_unpredictable(a_is_larger, (a, b), (b, a));
        let mut stone = small.head();
        for _ in 0..self.tally(small).stones() {
            self.labels[stone] = large;
            stone = self.next[stone].into();
        }
        let joined = self.tally(small);
        self.tallies[large.head()] += joined;
        self.splice(large.head(), small.head());
        large
    }

    /// Makes one ring out of the rings through two stones.
    #[inline(always)]
    fn splice(&mut self, a: usize, b: usize) {
        (self.next[a], self.next[b]) = (self.next[b], self.next[a]);
    }

    #[inline(always)]
    fn take_off(&mut self, color: Color, first: usize, removed: &mut impl FnMut(Color, usize)) {
        let empty = Label::new(Label::EMPTY, self.grid.size.points());
        let mut stone = first;
        for _ in 0..self.tally(self.labels[first]).stones() {
            self.labels[stone] = empty;
            self.stones[color].remove(stone);
            removed(color, stone);
            for neighbor in self.grid.around(stone) {
                let label = self.labels[neighbor];
                if label.is(color.opponent()) & self.tally(label).is_short() {
                    self.relieve(label, stone);
                } else {
                    self.tallies[label.head()] += Tally::contact(stone);
                }
            }
            stone = self.next[stone].into();
        }
    }

    /// Gives a contact to a chain that has one liberty or none.
    #[inline(always)]
    fn relieve(&mut self, label: Label, liberty: usize) {
        if self.tally(label).contacts() != 0 {
            self.set_marks(label, false);
        }
        self.tallies[label.head()] += Tally::contact(liberty);
        self.mark_if_in_atari(label);
    }

    #[inline(always)]
    pub(super) fn mark_if_in_atari(&mut self, label: Label) {
        if self.tally(label).is_short() && self.tally(label).contacts() != 0 {
            self.set_marks(label, true);
        }
    }

    /// Marks or unmarks the stones beside the last liberty of a chain in atari.
    #[inline(always)]
    fn set_marks(&mut self, label: Label, marked: bool) {
        for stone in self.grid.around(self.tally(label).last_liberty()) {
            match marked {
                true => self.atari.insert_if(self.labels[stone] == label, stone),
                false => self.atari.remove_if(self.labels[stone] == label, stone),
            }
        }
    }

    #[inline(always)]
    pub(super) fn tally(&self, label: Label) -> Tally {
        self.tallies[label.head()]
    }
}
