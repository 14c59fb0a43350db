//! The observation planes, each as a list of the points that are 1.

use tianyuan_rules::{Color, Planes};

use super::{Grid, Model};

/// The ladder planes of [`Planes::Tactical`], which the model leaves empty: diagrams test those.
pub fn without_ladders(planes: Planes, bytes: &[u8]) -> Vec<u8> {
    let (mut bytes, points) = (bytes.to_vec(), bytes.len() / planes.count());
    if planes == Planes::Tactical {
        bytes[16 * points..18 * points].fill(0);
    }
    bytes
}

impl Model {
    /// One byte a point.
    pub fn planes(&self, planes: Planes) -> Vec<u8> {
        let lists = if planes == Planes::Tactical { self.tactical() } else { self.alphago_zero() };
        let points = self.grid().stones.len();
        let mut bytes = vec![0; lists.len() * points];
        for (plane, list) in lists.iter().enumerate() {
            list.iter().for_each(|&at| bytes[plane * points + at] = 1);
        }
        bytes
    }

    fn ones_if(&self, condition: bool) -> Vec<usize> {
        (0..self.grid().stones.len()).filter(|_| condition).collect()
    }

    fn alphago_zero(&self) -> Vec<Vec<usize>> {
        let mut lists = Vec::new();
        for age in 0..8 {
            let then = self.moments.iter().rev().nth(age);
            for color in [self.to_move(), self.to_move().opponent()] {
                lists.push(then.map(|then| then.grid.holding(Some(color))).unwrap_or_default());
            }
        }
        lists.push(self.ones_if(self.to_move() == Color::Black));
        lists
    }

    fn tactical(&self) -> Vec<Vec<usize>> {
        let (grid, own, enemy) = (self.grid(), self.to_move(), self.to_move().opponent());
        let chains = grid.chains();
        let with_liberties = |color: Color, liberties: usize| -> Vec<usize> {
            let fits = |chain: &&Vec<usize>| {
                grid.stones[chain[0]] == Some(color) && grid.liberties(chain).len() == liberties
            };
            chains.iter().filter(fits).flatten().copied().collect()
        };
        let played = |age: usize| -> Vec<usize> {
            let action = self.moves.iter().rev().nth(age).map(|&(_, action)| action);
            action.into_iter().filter(|&action| action != self.pass()).collect()
        };
        let leaving = |color: Color, fits: fn(usize) -> bool| -> Vec<usize> {
            let empty = grid.holding(None).into_iter();
            empty.filter(|&at| fits(liberties_after(grid, color, at))).collect()
        };
        let where_chain = |fits: &dyn Fn(&[usize]) -> bool| -> Vec<usize> {
            chains.iter().filter(|chain| fits(chain)).flatten().copied().collect()
        };
        vec![
            self.ones_if(true),
            grid.holding(Some(own)),
            grid.holding(Some(enemy)),
            with_liberties(own, 1),
            with_liberties(enemy, 1),
            with_liberties(own, 2),
            with_liberties(enemy, 2),
            [with_liberties(own, 3), with_liberties(enemy, 3)].concat(),
            grid.holding(None).into_iter().filter(|&at| self.judge(own, at).is_err()).collect(),
            played(0),
            played(1),
            self.pass_alive(own),
            self.pass_alive(enemy),
            self.ones_if(own == Color::Black),
            self.ones_if(own == Color::White),
            self.ones_if(self.passes_in_a_row() > 0),
            vec![],
            vec![],
            leaving(own, |liberties| liberties <= 1),
            leaving(enemy, |liberties| liberties <= 1),
            leaving(own, |liberties| liberties == 2),
            leaving(enemy, |liberties| liberties == 2),
            where_chain(&|chain| chain.len() >= 4),
            where_chain(&|chain| {
                grid.liberties(chain).iter().any(|&at| is_eye(grid, at, grid.stones[chain[0]]))
            }),
        ]
    }
}

fn liberties_after(grid: &Grid, color: Color, at: usize) -> usize {
    let mut grid = grid.clone();
    grid.stones[at] = Some(color);
    for neighbor in grid.neighbors(at) {
        if grid.stones[neighbor] == Some(color.opponent()) {
            grid.capture(neighbor);
        }
    }
    grid.liberties(&grid.chain(at)).len()
}

/// One enemy stone on a diagonal makes an eye false on the edge, and two do elsewhere.
fn is_eye(grid: &Grid, at: usize, owner: Option<Color>) -> bool {
    let eye = grid.point(at);
    let enemies = grid.points(&grid.holding(owner.map(Color::opponent)));
    let diagonal = enemies.iter().filter(|stone| {
        (stone.column() - eye.column()).abs() == 1 && (stone.row() - eye.row()).abs() == 1
    });
    let allowed = usize::from(grid.neighbors(at).count() == 4);
    grid.neighbors(at).all(|stone| grid.stones[stone] == owner) && diagonal.count() <= allowed
}
