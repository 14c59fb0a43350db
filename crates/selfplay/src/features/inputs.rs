//! Positions side by side, as a net takes them.

use tianyuan_rules::Size;

/// The byte that stands for 1 in a plane.
pub const UNIT: u8 = 16;

/// Positions of one board.
#[derive(Clone, Debug)]
pub struct Inputs {
    /// Their board.
    pub size: Size,
    /// `[position][row][column][plane]`, the layout in which convolutions run fastest. An
    /// [`Observation`](super::Observation) writes `[position][plane][row][column]`, and no chains.
    pub planes: Vec<u8>,
    /// `[position][action]`: 1 where it is legal. Only an [`Observation`](super::Observation) writes it.
    pub legal: Vec<u8>,
    /// `[position][point]`: the first stone of the point's chain. An empty point is alone.
    pub chain_heads: Vec<i16>,
    /// `[position][point]`: one over the root of that chain's size.
    pub chain_scales: Vec<f32>,
    /// `[position]`: the points of komi that the side to move gets.
    pub komi: Vec<f32>,
    /// `[position][term]`: the board and the rules, as [`TERMS`](super::TERMS) numbers.
    pub terms: Vec<f32>,
}

impl Inputs {
    /// No positions yet.
    pub fn new(size: Size) -> Inputs {
        Inputs {
            size,
            planes: Vec::new(),
            legal: Vec::new(),
            chain_heads: Vec::new(),
            chain_scales: Vec::new(),
            komi: Vec::new(),
            terms: Vec::new(),
        }
    }

    /// The number of positions.
    pub fn len(&self) -> usize {
        self.komi.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.komi.is_empty()
    }

    /// Empties it, and keeps its memory.
    pub fn clear(&mut self) {
        self.planes.clear();
        self.legal.clear();
        self.chain_heads.clear();
        self.chain_scales.clear();
        self.komi.clear();
        self.terms.clear();
    }
}
