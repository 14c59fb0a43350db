//! Stones on a grid. Points are numbers in reading order, and every list of them is sorted.

use tianyuan_rules::{Color, Point, Position, Size};

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    pub size: Size,
    pub stones: Vec<Option<Color>>,
}

impl Grid {
    pub fn of(position: &Position) -> Grid {
        let mut grid = Grid { size: position.size(), stones: Vec::new() };
        grid.stones = (0..grid.size.points()).map(|at| position.get(grid.point(at))).collect();
        grid
    }

    pub fn point(&self, at: usize) -> Point {
        let (width, height) = (self.size.width(), self.size.height());
        Point::new((at % width) as i8, (height - 1 - at / width) as i8)
    }

    pub fn points(&self, set: &[usize]) -> Vec<Point> {
        set.iter().map(|&at| self.point(at)).collect()
    }

    /// The points that hold this stone, or that are empty.
    pub fn holding(&self, stone: Option<Color>) -> Vec<usize> {
        (0..self.stones.len()).filter(|&at| self.stones[at] == stone).collect()
    }

    pub fn neighbors(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let (width, height) = (self.size.width(), self.size.height());
        let (column, row) = (at % width, at / width);
        let sides = [
            (row > 0).then(|| at - width),
            (column > 0).then(|| at - 1),
            (column + 1 < width).then(|| at + 1),
            (row + 1 < height).then(|| at + width),
        ];
        sides.into_iter().flatten()
    }

    /// All that `start` reaches over points whose contents are `inside`.
    fn flood(&self, start: usize, inside: impl Fn(Option<Color>) -> bool) -> Vec<usize> {
        let mut seen = vec![false; self.stones.len()];
        let (mut reached, mut waiting) = (Vec::new(), vec![start]);
        while let Some(at) = waiting.pop() {
            if !seen[at] && inside(self.stones[at]) {
                seen[at] = true;
                reached.push(at);
                waiting.extend(self.neighbors(at));
            }
        }
        reached.sort_unstable();
        reached
    }

    /// The connected parts of the points whose contents are `inside`.
    pub fn parts(&self, inside: impl Fn(Option<Color>) -> bool) -> Vec<Vec<usize>> {
        let (mut parts, mut seen) = (Vec::new(), vec![false; self.stones.len()]);
        for (at, &stone) in self.stones.iter().enumerate() {
            if inside(stone) && !seen[at] {
                let part = self.flood(at, &inside);
                part.iter().for_each(|&member| seen[member] = true);
                parts.push(part);
            }
        }
        parts
    }

    pub fn chain(&self, at: usize) -> Vec<usize> {
        self.flood(at, |stone| stone == self.stones[at])
    }

    /// Black's chains, then White's.
    pub fn chains(&self) -> Vec<Vec<usize>> {
        Color::BOTH.map(|color| self.parts(|stone| stone == Some(color))).concat()
    }

    /// The points next to the set that hold this stone, or that are empty.
    pub fn beside(&self, set: &[usize], stone: Option<Color>) -> Vec<usize> {
        let around = set.iter().flat_map(|&at| self.neighbors(at));
        let mut found: Vec<usize> = around.filter(|&at| self.stones[at] == stone).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    pub fn liberties(&self, chain: &[usize]) -> Vec<usize> {
        self.beside(chain, None)
    }

    /// Takes off the chain through a stone if it has no liberty, and returns what came off.
    pub fn capture(&mut self, at: usize) -> Vec<usize> {
        let chain = self.chain(at);
        if !self.liberties(&chain).is_empty() {
            return Vec::new();
        }
        chain.iter().for_each(|&stone| self.stones[stone] = None);
        chain
    }

    /// A side's stones, and the empty points that only it surrounds.
    pub fn area(&self, color: Color) -> Vec<usize> {
        let mut area = self.holding(Some(color));
        for region in self.parts(|stone| stone.is_none()) {
            let reaches = |side: Color| !self.beside(&region, Some(side)).is_empty();
            if reaches(color) && !reaches(color.opponent()) {
                area.extend(region);
            }
        }
        area.sort_unstable();
        area
    }
}
