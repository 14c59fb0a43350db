//! The integer part of a convolution, in plain Rust, and the choice of a quicker twin.
//!
//! Without VNNI, up to 24 products are added in 16 bits, which nearly doubles the speed. That saturates
//! only where they average over a twelfth of the largest possible; otherwise all give the same sums.

use fearless_simd::Level;

use super::lanes::{LANES, Lanes};
use super::quantized::Filter;
#[cfg(target_arch = "x86_64")]
use super::x86;

/// The largest activation. Twice as much would leave AVX2 too little room.
pub const MOST_ACTIVE: f32 = 127.0;

/// Four input channels of one point.
pub type Quad = [u8; 4];

/// The weights from one [`Quad`] to each of [`LANES`] output channels.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Taps(pub [i8; 4 * LANES]);

/// A board of activations with a border of zeros, as `[row][column][quad]`.
#[derive(Clone, Copy)]
pub struct Padded<'a> {
    pub quads: &'a [Quad],
    /// The quads in one row.
    pub stride: usize,
    /// For each point, where the top left of its window starts.
    pub windows: &'a [usize],
    /// The rows of a window: 3, or 1.
    pub rows: usize,
}

/// The points that one call works on, so that their sums stay in the nearest cache.
const SPAN: usize = 54;
/// The most filters that one call works on. Each input that it loads then serves them all.
const MOST_FILTERS: usize = 3;

/// Room for the sums of one call.
pub type Sums = [[Lanes<i32>; SPAN]; MOST_FILTERS];

/// Hands `take` a filter's place, and its sums for some points from one on, until it has had them all.
#[inline(always)]
pub fn convolve_all(
    level: Level,
    input: Padded<'_>,
    filters: &[Filter],
    sums: &mut Sums,
    mut take: impl FnMut(usize, usize, &[Lanes<i32>]),
) {
    let at_once = if filters.len().is_multiple_of(MOST_FILTERS) { MOST_FILTERS } else { 2 };
    for (first, filters) in (0..).step_by(at_once).zip(filters.chunks(at_once)) {
        for (start, windows) in (0..).step_by(SPAN).zip(input.windows.chunks(SPAN)) {
            convolve_some(level, Padded { windows, ..input }, filters, sums);
            for (filter, sums) in (first..first + filters.len()).zip(&*sums) {
                take(filter, start, &sums[..windows.len()]);
            }
        }
    }
}

fn convolve_some(level: Level, input: Padded<'_>, filters: &[Filter], sums: &mut Sums) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = level.as_avx512() {
        // As many points at once as leave every total in a register.
        let [x, y, z] = sums.each_mut().map(|sums| &mut sums[..]);
        match filters {
            [a, b] => return x86::with_vnni::<2, 9>(avx512, input, [&a.taps, &b.taps], [x, y]),
            [a, b, c] => {
                return x86::with_vnni::<3, 6>(
                    avx512,
                    input,
                    [&a.taps, &b.taps, &c.taps],
                    [x, y, z],
                );
            }
            _ => {}
        }
    }
    for (filter, sums) in filters.iter().zip(sums) {
        convolve(level, input, &filter.taps, &mut sums[..input.windows.len()]);
    }
}

/// `weights` are `[row of the window][column and quad]`, so each row is one run in both operands.
fn convolve(level: Level, input: Padded<'_>, weights: &[Taps], sums: &mut [Lanes<i32>]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = level.as_avx512() {
        return x86::with_vnni::<1, 9>(avx512, input, [weights], [sums]);
    } else if let Some(avx2) = level.as_avx2() {
        if !x86::with_avx512bw(input, weights, sums) {
            x86::with_avx2(avx2, input, weights, sums);
        }
        return;
    }
    let _ = level;
    for (sum, &window) in sums.iter_mut().zip(input.windows) {
        *sum = Lanes::default();
        for (row, weights) in weights.chunks_exact(weights.len() / input.rows).enumerate() {
            for (quad, taps) in input.quads[window + row * input.stride..].iter().zip(weights) {
                for (sum, taps) in sum.iter_mut().zip(taps.0.as_chunks::<4>().0) {
                    *sum += (0..4).map(|i| i32::from(quad[i]) * i32::from(taps[i])).sum::<i32>();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The plain sums, and then those of each kernel that this machine can run.
    fn sums(quads: &[Quad], weights: &[Taps], rows: usize) -> Vec<[Lanes<i32>; 11]> {
        let windows: Vec<usize> = (0..11).map(|point| 4 * point).collect();
        let (input, mut all) = (Padded { quads, stride: 200, windows: &windows, rows }, Vec::new());
        let mut add = |kernel: &dyn Fn(&mut [Lanes<i32>]) -> bool| {
            let mut sums = [Lanes([1; LANES]); 11];
            all.extend(kernel(&mut sums).then_some(sums));
        };
        for level in [Level::baseline(), Level::new()] {
            add(&|sums| {
                convolve(level, input, weights, sums);
                true
            });
        }
        #[cfg(target_arch = "x86_64")]
        {
            add(&|sums| x86::with_avx512bw(input, weights, sums));
            add(&|sums| {
                Level::new().as_avx2().map(|it| x86::with_avx2(it, input, weights, sums)).is_some()
            });
        }
        all
    }

    #[test]
    fn every_instruction_set_gives_the_plain_sums() {
        let mut rng = crate::Random::seed_from_u64(1);
        for (rows, length) in [(3, 12), (3, 18), (3, 48), (1, 4), (1, 8)] {
            let quads: Vec<Quad> =
                (0..600).map(|_| [0; 4].map(|_| rng.random_range(0..24))).collect();
            let weights: Vec<Taps> = (0..rows * length)
                .map(|_| Taps([0; 64].map(|_| rng.random_range(-127..=127))))
                .collect();
            let all = sums(&quads, &weights, rows);
            assert!(all.iter().all(|sums| *sums == all[0]));
        }
    }

    #[test]
    fn several_filters_at_once_give_the_sums_of_each() {
        let mut rng = crate::Random::seed_from_u64(1);
        let quads = Vec::from_iter((0..900).map(|_| [0; 4].map(|_| rng.random_range(0..24))));
        let windows = Vec::from_iter((0..70).map(|point| 4 * point));
        let input = Padded { quads: &quads, stride: 290, windows: &windows, rows: 3 };
        let mut taps = || Taps([0; 64].map(|_| rng.random_range(-127..=127)));
        let mut filter = |()| Filter {
            taps: [(); 36].map(|()| taps()).into(),
            scale: Lanes::default(),
            bias: Lanes::default(),
        };
        let filters = [(); 6].map(&mut filter);
        for filters in [&filters[..], &filters[..5]] {
            let mut found = vec![Vec::new(); filters.len()];
            let room = &mut [[Lanes::default(); _]; _];
            convolve_all(Level::new(), input, filters, room, |at, start, sums| {
                assert_eq!(start, found[at].len());
                found[at].extend_from_slice(sums);
            });
            for (filter, found) in filters.iter().zip(found) {
                let mut plain = [Lanes::default(); 70];
                convolve(Level::baseline(), input, &filter.taps, &mut plain);
                assert_eq!(found, plain);
            }
        }
    }

    #[test]
    fn the_largest_sums_saturate_and_never_wrap() {
        for sums in sums(&[[127; 4]; 600], &[Taps([-127; 64]); 36], 3) {
            assert!(sums.iter().flat_map(|lanes| lanes.0).all(|sum| sum <= -6 * 32_768));
        }
    }
}
