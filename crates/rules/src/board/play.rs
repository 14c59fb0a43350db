//! Putting a stone down and taking the captured ones off.

use super::{Board, Four, Label, Tally};
use crate::{ByColor, Color};

/// Hears what a move changes beyond its own point. A closure hears only of the stones taken off.
pub(crate) trait Listener {
    fn removed(&mut self, color: Color, point: usize);

    /// A chain with its last liberty here has come into atari, or out of it.
    #[inline(always)]
    fn atari_changed(&mut self, _liberty: usize) {}
}

impl<F: FnMut(Color, usize)> Listener for F {
    #[inline(always)]
    fn removed(&mut self, color: Color, point: usize) {
        self(color, point);
    }
}

impl<const W: usize> Board<W> {
    /// Plays on an empty point, takes off the captured chains or else the mover's own if it has no
    /// liberty, and reports each stone taken off.
    #[inline(always)]
    pub fn play(&mut self, color: Color, point: usize, mut removed: impl FnMut(Color, usize)) {
        self.play_heard(color, point, &mut removed);
    }

    #[inline(always)]
    pub fn play_heard(&mut self, color: Color, point: usize, listener: &mut impl Listener) {
        let enemy = color.opponent();
        self.lift_ko();
        let labels = self.put(color, point);
        // A neighbour in atari had its last liberty here, so it is now joined or captured.
        self.atari.remove_near(self.grid.cross(point));
        let mut short = self.short_of(enemy, labels);

        let (mut captured, mut last_captured) = (0, point);
        while short != 0 {
            let neighbor = self.grid.beside(point, Four::first(short));
            short &= short - 1;
            let label = self.labels[neighbor];
            if label.is_empty() {
                continue;
            }
            if self.tally(label).contacts() == 0 {
                captured += self.tally(label).stones();
                last_captured = neighbor;
                self.take_off(enemy, neighbor, listener);
            } else {
                listener.atari_changed(self.set_marks(label, true));
            }
        }

        let own = self.labels[point];
        if self.tally(own).is_short() {
            if self.tally(own).contacts() == 0 {
                self.take_off(color, point, listener);
            } else {
                listener.atari_changed(self.set_marks(own, true));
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
        self.ko[color.opponent()] = self.grid.spare() as u16;
    }

    /// Lets either side retake a ko.
    #[inline(always)]
    pub fn lift_ko(&mut self) {
        let spare = self.grid.spare() as u16;
        self.ko = ByColor::new(spare, spare);
    }

    fn open_ko(&mut self, retaker: Color, point: usize) {
        // After a set-up with chains that had no liberty, the retake may capture more than one.
        if self.grid.neighbors(point).filter(|&stone| self.atari.contains(stone)).count() == 1 {
            self.ko[retaker] = point as u16;
        }
    }

    /// Which of four points hold a chain of this colour with one liberty or none.
    #[inline(always)]
    fn short_of(&self, color: Color, labels: Four) -> u64 {
        labels.of_kind(color as u16) & Four::answer(|it| self.tally(labels.get(it)).is_short())
    }

    /// Adds a stone and joins it to its neighbours, capturing nothing. Returns what was around it.
    #[inline(always)]
    pub(super) fn put(&mut self, color: Color, point: usize) -> Four {
        let around = self.grid.around(point);
        let labels = self.labels_at(around);
        let mut stone = Tally::STONE;
        self.tallies[point] = Tally::default();
        self.next[point] = point as u16;
        for (side, neighbor) in around.into_iter().enumerate() {
            self.tallies[labels.get(side).head()] -= Tally::contact(point);
            stone += Tally::contact_if(labels.get(side).is_empty(), neighbor);
        }
        // The stone joins the chain of one neighbour if it can, chosen without a branch.
        let (friends, alone) = (labels.of_kind(color as u16), Label::new(color as u16, point));
        let mut own =
            std::hint::select_unpredictable(friends != 0, labels.get(Four::first(friends)), alone);
        self.stones[color].insert(point);
        self.labels[point] = own;
        self.tallies[own.head()] += stone;
        self.splice(point, own.head());

        let mut others = friends & labels.other_than(own);
        while others != 0 {
            let other = labels.get(Four::first(others));
            others &= labels.other_than(other);
            own = self.join(own, other);
        }
        labels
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
    fn take_off(&mut self, color: Color, first: usize, listener: &mut impl Listener) {
        let empty = Label::new(Label::EMPTY, self.grid.spare());
        let mut stone = first;
        for _ in 0..self.tally(self.labels[first]).stones() {
            self.labels[stone] = empty;
            self.stones[color].remove(stone);
            listener.removed(color, stone);
            let labels = self.labels_at(self.grid.around(stone));
            let mut short = self.short_of(color.opponent(), labels);
            while short != 0 {
                let label = labels.get(Four::first(short));
                short &= labels.other_than(label);
                self.relieve(label, stone, listener);
            }
            for side in 0..4 {
                self.tallies[labels.get(side).head()] += Tally::contact(stone);
            }
            stone = self.next[stone].into();
        }
    }

    /// Sets the marks of a chain with one liberty or none, which is about to gain another.
    #[inline(always)]
    fn relieve(&mut self, label: Label, liberty: usize, listener: &mut impl Listener) {
        if self.tally(label).contacts() == 0 {
            self.mark_around(liberty, label, true);
        } else {
            listener.atari_changed(self.set_marks(label, false));
        }
    }

    #[inline(always)]
    pub(super) fn mark_if_in_atari(&mut self, label: Label) {
        if self.tally(label).is_short() && self.tally(label).contacts() != 0 {
            self.set_marks(label, true);
        }
    }

    /// Marks or unmarks the stones beside the last liberty of a chain in atari, and returns that.
    #[inline(always)]
    fn set_marks(&mut self, label: Label, marked: bool) -> usize {
        let liberty = self.tally(label).last_liberty();
        self.mark_around(liberty, label, marked);
        liberty
    }

    #[inline(always)]
    fn mark_around(&mut self, liberty: usize, label: Label, marked: bool) {
        for stone in self.grid.around(liberty) {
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
