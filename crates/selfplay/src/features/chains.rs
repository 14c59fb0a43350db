//! Which stones are joined. A net sums a few channels over each chain, so what one stone learns, such
//! as that it is beside an eye, all of them know at once.

use tianyuan_rules::Size;

use super::Inputs;

impl Inputs {
    /// Adds the chains of one position. `stones` has 0 for an empty point, and a number for each colour.
    pub fn push_chains(&mut self, stones: &[u8]) {
        let (width, start) = (self.size.width(), self.chain_heads.len());
        self.chain_heads.extend(0..stones.len() as i16);
        let heads = &mut self.chain_heads[start..];
        for (row, stones_of_row) in stones.chunks_exact(width).enumerate() {
            let mut left = 0;
            for (at, &stone) in (row * width..).zip(stones_of_row) {
                if stone != 0 {
                    if stone == left {
                        heads[at] = heads[at - 1];
                    }
                    if row > 0 && stones[at - width] == stone {
                        let (a, b) = (root(heads, at), root(heads, at - width));
                        heads[a.max(b)] = a.min(b) as i16;
                    }
                }
                left = stone;
            }
        }
        let mut sizes = [0u16; Size::MAX * Size::MAX];
        // Every link leads to an earlier point, which is already settled.
        for at in 0..heads.len() {
            heads[at] = heads[heads[at] as usize];
            sizes[heads[at] as usize] += 1;
        }
        self.chain_scales.extend(heads.iter().map(|&head| f32::from(sizes[head as usize])));
        self.chain_scales[start..].iter_mut().for_each(|size| *size = size.sqrt().recip());
    }
}

fn root(links: &[i16], mut at: usize) -> usize {
    while links[at] as usize != at {
        at = links[at] as usize;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chains_bend_but_do_not_cross_an_edge_a_colour_or_a_position() {
        let mut inputs = Inputs::new(Size::new(3, 2).unwrap());
        inputs.push_chains(&[1, 0, 1, 1, 1, 1]);
        inputs.push_chains(&[1, 0, 2, 2, 0, 2]);
        assert_eq!(inputs.chain_heads, [0, 1, 0, 0, 0, 0, 0, 1, 2, 3, 4, 2]);
        let sizes = inputs.chain_scales.iter().map(|scale| scale.powi(-2).round() as u8);
        assert_eq!(Vec::from_iter(sizes), [5, 1, 5, 5, 5, 5, 1, 1, 2, 1, 1, 2]);
    }
}
