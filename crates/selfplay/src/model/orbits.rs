//! Which weights must be equal for a net to see a turned or mirrored board as the same board.
//!
//! Each channel of the trunk points in a direction, or in none. Turning the board swaps the channels
//! of a family among themselves, so one pattern learnt is eight patterns known (Cohen and Welling
//! 2016). The net stays a plain stack of convolutions: only training knows of this.

use tianyuan_rules::{Size, Symmetry};

use super::{Parameter, Side};

/// Directions are points of a 5×5 board, seen from its centre.
const NONE: &[usize] = &[12];
const STRAIGHT: &[usize] = &[7, 11, 13, 17];
const DIAGONAL: &[usize] = &[6, 8, 16, 18];
/// Each sixteen channels. With fewer of no direction, small nets learn more slowly.
const FAMILIES: [&[usize]; 10] =
    [NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, STRAIGHT, DIAGONAL];

/// Where a symmetry sends each channel of a side.
fn turned(side: Side, width: usize, symmetry: Symmetry) -> Vec<usize> {
    let board = Size::square(5).expect("5 is a size");
    let mut places = Vec::with_capacity(width);
    if !matches!(side, Side::Units(_)) {
        for family in FAMILIES.into_iter().cycle() {
            let first = places.len();
            if first + family.len() > width {
                break;
            }
            let place = |&direction: &usize| {
                let turned = symmetry.apply(board, direction);
                first + family.iter().position(|&other| other == turned).expect("it is closed")
            };
            places.extend(family.iter().map(place));
        }
    }
    places.extend(places.len()..width);
    places
}

/// For each value of a parameter, the first of those that it is tied to.
pub fn orbits(parameter: &Parameter) -> Vec<usize> {
    let length = parameter.shape.iter().product();
    let mut first: Vec<usize> = (0..length).collect();
    let window = Size::square(3).expect("3 is a size");
    let (outputs, inputs) = (parameter.shape[0], *parameter.shape.get(1).unwrap_or(&1));
    let places = length / (outputs * inputs);
    for &symmetry in Symmetry::of(window) {
        let outs = turned(parameter.sides[0], outputs, symmetry);
        let ins = turned(parameter.sides[1], inputs, symmetry);
        for (index, first) in first.iter_mut().enumerate() {
            let (output, input) = (outs[index / places / inputs], ins[index / places % inputs]);
            let place = if places == 1 { 0 } else { symmetry.apply(window, index % places) };
            *first = ((output * inputs + input) * places + place).min(*first);
        }
    }
    first
}
