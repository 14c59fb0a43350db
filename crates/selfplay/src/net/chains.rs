//! Which stones are joined. A few channels of each block are summed over each chain, so what one stone
//! learns, such as that it is beside an eye, all of them know at once.

use tianyuan_rules::Size;

use super::planes::{ENEMY_STONES, OWN_STONES, PLANES};

/// The channels that are summed, from the first. None of them points in a direction.
pub const CHAIN_CHANNELS: usize = 6;

/// For every point of some positions.
#[derive(Default)]
pub struct Chains {
    /// The first stone of its chain. An empty point is alone.
    pub first: Vec<i64>,
    /// One over the root of the chain's size.
    pub scale: Vec<f32>,
}

impl Chains {
    /// `planes` are `[position][row][column][plane]`.
    pub fn find(&mut self, size: Size, planes: &[u8]) {
        let (points, width) = (planes.as_chunks::<{ PLANES.count() }>().0, size.width());
        let first = &mut self.first;
        first.clear();
        first.extend(0..points.len() as i64);
        for row in 0..points.len() / width {
            for at in row * width..(row + 1) * width {
                let stone = [points[at][OWN_STONES], points[at][ENEMY_STONES]];
                let left = (at > row * width).then(|| at - 1);
                let above = (row % size.height() > 0).then(|| at - width);
                for other in [left, above].into_iter().flatten().filter(|_| stone != [0, 0]) {
                    if points[other][OWN_STONES..=ENEMY_STONES] == stone {
                        let (a, b) = (root(first, at), root(first, other));
                        first[a.max(b)] = a.min(b) as i64;
                    }
                }
            }
        }
        self.scale.clear();
        self.scale.resize(points.len(), 0.0);
        // Every link leads to an earlier point, which is already settled.
        for at in 0..points.len() {
            first[at] = first[first[at] as usize];
            self.scale[first[at] as usize] += 1.0;
        }
        for at in (0..points.len()).rev() {
            self.scale[at] = self.scale[first[at] as usize].sqrt().recip();
        }
    }
}

fn root(links: &[i64], mut at: usize) -> usize {
    while links[at] != at as i64 {
        at = links[at] as usize;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_bend_but_do_not_cross_an_edge_a_colour_or_a_position() {
        let mut planes = Vec::new();
        for stone in ["X.X", "XXX", "X.O", "O.O"].concat().chars() {
            let mut point = [0; PLANES.count()];
            (point[OWN_STONES], point[ENEMY_STONES]) =
                (u8::from(stone == 'X'), u8::from(stone == 'O'));
            planes.extend(point);
        }
        let mut chains = Chains::default();
        chains.find(Size::new(3, 2).unwrap(), &planes);
        assert_eq!(chains.first, [0, 1, 0, 0, 0, 0, 6, 7, 8, 9, 10, 8]);
        let sizes: Vec<_> = chains.scale.iter().map(|scale| scale.powi(-2).round() as u8).collect();
        assert_eq!(sizes, [5, 1, 5, 5, 5, 5, 1, 1, 2, 1, 1, 2]);
    }
}
