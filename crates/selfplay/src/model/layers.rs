//! A net as one list of layers, which every backend runs.
//!
//! Layers read and write *maps*, which have some channels at each point, and one *vector* for the
//! whole board. Whatever reads a map sees only its positive part, so there is no ReLU layer.

use tianyuan_rules::Size;

/// The points that a lead of 1 stands for: 20 on 9×9.
pub fn lead_unit(size: Size) -> f32 {
    20.0 * (size.points() as f32 / 81.0).sqrt()
}

/// A map, by its place in [`Graph::widths`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Map(pub usize);

impl Map {
    /// The encoder's planes.
    pub const INPUT: Map = Map(0);
}

/// The place of a layer's weight in [`Graph::parameters`]. Its bias comes next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Affine(pub usize);

/// One step of the forward pass.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layer {
    /// A 3×3 or 1×1 convolution from the first map, which replaces the second.
    Convolution(Affine, Map, Map),
    /// The same, added to the second map.
    Residual(Affine, Map, Map),
    /// The vector becomes the numbers for the rules and the board.
    ReadTerms,
    /// The vector becomes the mean of each channel.
    GlobalPool(Map),
    /// A dense layer on the vector's positive part, or if `false` on all of it.
    Dense(Affine, bool),
    /// Adds the vector to every point.
    GlobalBias(Map),
    /// So many of the first channels are summed over each chain, and divided by the root of its size.
    ChainSum(Map, usize),
    /// Scales a map to this root mean square.
    RmsNorm(Map, f32),
    /// A 1×1 convolution to each point's logits: of being played, owned, and the opponent's reply.
    PointHead(Affine, Map),
    /// Appends to the vector the lead that the ownership and the komi add up to. Ownership has a
    /// target on every point, so it is learnt long before the value could be.
    CountLead,
    /// Reads the vector as the logit of the pass and corrections of the win and the counted lead, the
    /// last scaled by this much. The logit of winning is the lead over its standard deviation.
    /// Where no lead was counted, those are 0 and 1.
    ValueHead(f32),
    /// Training keeps the units of this map, or else of the vector, from going dead.
    Watch(Option<Map>),
}

/// Added to a map's mean square, so that a map of zeros is not divided by zero.
pub const LEAST_POWER: f32 = 1e-4;
/// The variance of the lead where every point is settled, in squared points.
pub const LEAST_VARIANCE: f32 = 2.0;

/// How a parameter is trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The weight of a 3×3 convolution.
    Convolution,
    /// Any other weight.
    Weight,
    /// A bias.
    Bias,
}

/// What a layer reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The trunk's channels.
    Trunk,
    /// Units that turn with the board, as the trunk's do.
    Turning(usize),
    /// Units that do not.
    Units(usize),
}

/// Where a layer stands, which decides how it starts, grows and is trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// It starts the trunk.
    Stem,
    /// It reads only the outputs of a ReLU, and writes the input of one.
    Inner,
    /// The same, and it adds to the trunk.
    BlockEnd,
    /// It writes outputs of the net.
    Output,
}

/// A weight or a bias.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name in a file.
    pub name: String,
    /// As in PyTorch: `[out, in, height, width]`, `[out, in]` or `[out]`.
    pub shape: Vec<usize>,
    /// How it is trained.
    pub role: Role,
    /// Its layer's.
    pub place: Place,
    /// Its output, and its input.
    pub sides: [Side; 2],
    /// Its starting standard deviation, times the root of its fan-in.
    pub gain: f32,
}

impl Parameter {
    /// The values that one output reads.
    pub fn fan_in(&self) -> usize {
        self.shape[1..].iter().product()
    }

    /// All its values.
    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// Where a value, counted as in its file, lies in the order `[out][row][column][in]`, in which
    /// convolutions run fastest.
    pub fn channels_last(&self, index: usize) -> usize {
        let (inputs, fan_in) = (*self.shape.get(1).unwrap_or(&1), self.fan_in());
        let (within, window) = (index % fan_in, fan_in / inputs);
        index - within + within % window * inputs + within / window
    }

    /// Whether the mean of each unit's weights is kept at zero. Between two ReLUs, it would move the
    /// unit's input all one way.
    pub fn is_centered(&self) -> bool {
        self.role != Role::Bias && matches!(self.place, Place::Inner | Place::BlockEnd)
    }
}

/// A design at one depth and width.
#[derive(Clone, Debug)]
pub struct Graph {
    /// The forward pass.
    pub layers: Vec<Layer>,
    /// What the layers learn.
    pub parameters: Vec<Parameter>,
    /// The channels of each map.
    pub widths: Vec<usize>,
    /// The channels of the trunk.
    pub channels: usize,
}

impl Graph {
    /// No layers yet, on so many planes and with a trunk of so many channels.
    pub fn new(planes: usize, channels: usize) -> Graph {
        Graph { layers: Vec::new(), parameters: Vec::new(), widths: vec![planes], channels }
    }

    /// Adds a map.
    pub fn map(&mut self, width: usize) -> Map {
        self.widths.push(width);
        Map(self.widths.len() - 1)
    }

    /// Adds a layer's weight and bias.
    pub fn affine(
        &mut self,
        name: &str,
        sides: [Side; 2],
        (role, place): (Role, Place),
        gain: f32,
    ) -> Affine {
        let widths = sides.map(|side| match side {
            Side::Trunk => self.channels,
            Side::Turning(units) | Side::Units(units) => units,
        });
        let window: &[usize] = if role == Role::Convolution { &[3, 3] } else { &[] };
        let shape = [&widths, window].concat();
        let weight = Parameter { name: format!("{name}.weight"), shape, role, place, sides, gain };
        let bias = Parameter {
            name: format!("{name}.bias"),
            shape: vec![widths[0]],
            role: Role::Bias,
            place,
            sides: [sides[0], Side::Units(1)],
            gain: 0.0,
        };
        self.parameters.extend([weight, bias]);
        Affine(self.parameters.len() - 2)
    }
}
