//! The integer part of a convolution, for AVX-512 VNNI, for AVX2, and in plain Rust.
//!
//! AVX2 adds up to 24 products in 16 bits, which nearly doubles its speed. That saturates only where
//! they average over a twelfth of the largest possible; otherwise all three give the same sums.

use fearless_simd::Level;

/// The output channels that one pass makes.
pub const LANES: usize = 16;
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

/// `weights` are `[row of the window][column and quad]`, so each row is one run in both operands.
pub fn convolve(level: Level, input: Padded<'_>, weights: &[Taps], sums: &mut [[i32; LANES]]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = level.as_avx512() {
        return x86::with_vnni(avx512, input, weights, sums);
    } else if let Some(avx2) = level.as_avx2() {
        return x86::with_avx2(avx2, input, weights, sums);
    }
    let _ = level;
    for (sum, &window) in sums.iter_mut().zip(input.windows) {
        *sum = [0; LANES];
        for (row, weights) in weights.chunks_exact(weights.len() / input.rows).enumerate() {
            for (quad, taps) in input.quads[window + row * input.stride..].iter().zip(weights) {
                for (sum, taps) in sum.iter_mut().zip(taps.0.as_chunks::<4>().0) {
                    *sum += (0..4).map(|i| i32::from(quad[i]) * i32::from(taps[i])).sum::<i32>();
                }
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::{Avx2, i8x32, i8x64, i32x8, i32x16, prelude::*};

    use super::{LANES, Padded, Quad, Taps};

    /// One row of the windows of `N` points from `first` on. Past the last point, it is repeated.
    #[inline(always)]
    fn rows<'a, const N: usize>(
        input: Padded<'a>,
        first: usize,
        row: usize,
        length: usize,
    ) -> [&'a [Quad]; N] {
        let mut rows = [&input.quads[..length]; N];
        for (i, slot) in rows.iter_mut().enumerate() {
            let window = input.windows[(first + i).min(input.windows.len() - 1)];
            *slot = &input.quads[window + row * input.stride..][..length];
        }
        rows
    }

    fearless_simd::kernel!(
        pub fn with_vnni(
            avx512: Avx512,
            input: Padded<'_>,
            weights: &[Taps],
            sums: &mut [[i32; LANES]],
        ) {
            // Enough points at once to hide the instruction's latency, and a divisor of 81.
            const POINTS: usize = 9;
            for (tile, sums) in sums.chunks_mut(POINTS).enumerate() {
                let mut totals = [_mm512_setzero_si512(); POINTS];
                for (row, weights) in weights.chunks_exact(weights.len() / input.rows).enumerate() {
                    let rows = rows::<POINTS>(input, tile * POINTS, row, weights.len());
                    for (at, taps) in weights.iter().enumerate() {
                        let taps = i8x64::from_slice(avx512, &taps.0).into();
                        for (total, quads) in totals.iter_mut().zip(rows) {
                            *total = _mm512_dpbusd_epi32(
                                *total,
                                _mm512_set1_epi32(i32::from_le_bytes(quads[at])),
                                taps,
                            );
                        }
                    }
                }
                for (sum, total) in sums.iter_mut().zip(totals) {
                    i32x16::simd_from(avx512, total).store_slice(sum);
                }
            }
        }
    );

    fearless_simd::kernel!(
        pub fn with_avx2(
            avx2: Avx2,
            input: Padded<'_>,
            weights: &[Taps],
            sums: &mut [[i32; LANES]],
        ) {
            match weights.len() / input.rows {
                length if length % 12 == 0 => in_runs::<12>(avx2, input, weights, sums),
                length if length % 9 == 0 => in_runs::<9>(avx2, input, weights, sums),
                _ => in_runs::<4>(avx2, input, weights, sums),
            }
        }
    );

    /// Two registers a point, of sixteen.
    const AVX2_POINTS: usize = 6;

    /// Adds `RUN` quads at a time in 16 bits. A row of the window must be whole runs.
    #[inline(always)]
    fn in_runs<const RUN: usize>(
        avx2: Avx2,
        input: Padded<'_>,
        weights: &[Taps],
        sums: &mut [[i32; LANES]],
    ) {
        let length = weights.len() / input.rows;
        for (tile, sums) in sums.chunks_mut(AVX2_POINTS).enumerate() {
            let mut totals = [[i32x8::splat(avx2, 0); 2]; AVX2_POINTS];
            for row in 0..input.rows {
                let rows = rows::<AVX2_POINTS>(input, tile * AVX2_POINTS, row, length);
                for start in (0..length).step_by(RUN) {
                    let mut quads = rows;
                    for quads in &mut quads {
                        *quads = &quads[start..][..RUN];
                    }
                    add_run(avx2, &quads, &weights[row * length + start..][..RUN], &mut totals);
                }
            }
            for (sum, [low, high]) in sums.iter_mut().zip(totals) {
                low.store_slice(&mut sum[..8]);
                high.store_slice(&mut sum[8..]);
            }
        }
    }

    fearless_simd::kernel!(
        #[inline(always)]
        fn add_run(
            avx2: Avx2,
            rows: &[&[Quad]; AVX2_POINTS],
            weights: &[Taps],
            totals: &mut [[i32x8<Avx2>; 2]; AVX2_POINTS],
        ) {
            let mut short = [[_mm256_setzero_si256(); 2]; AVX2_POINTS];
            for (at, taps) in weights.iter().enumerate() {
                let taps: [__m256i; 2] = [
                    i8x32::from_slice(avx2, &taps.0[..32]).into(),
                    i8x32::from_slice(avx2, &taps.0[32..]).into(),
                ];
                for (halves, quads) in short.iter_mut().zip(rows) {
                    let quad = _mm256_set1_epi32(i32::from_le_bytes(quads[at]));
                    for (sum, taps) in halves.iter_mut().zip(taps) {
                        *sum = _mm256_adds_epi16(*sum, _mm256_maddubs_epi16(quad, taps));
                    }
                }
            }
            for (total, short) in totals.as_flattened_mut().iter_mut().zip(short.as_flattened()) {
                *total += i32x8::simd_from(avx2, _mm256_madd_epi16(*short, _mm256_set1_epi16(1)));
            }
        }
    );
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn levels() -> Vec<Level> {
        let mut levels = vec![Level::new()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        levels
    }

    fn sums(level: Level, quads: &[Quad], weights: &[Taps], rows: usize) -> Vec<[i32; LANES]> {
        let windows: Vec<usize> = (0..11).map(|point| 4 * point).collect();
        let mut sums = vec![[1; LANES]; windows.len()];
        convolve(level, Padded { quads, stride: 200, windows: &windows, rows }, weights, &mut sums);
        sums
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
            let plain = sums(Level::baseline(), &quads, &weights, rows);
            assert!(levels().into_iter().all(|level| sums(level, &quads, &weights, rows) == plain));
        }
    }

    #[test]
    fn the_largest_sums_saturate_and_never_wrap() {
        for level in levels() {
            let sums = sums(level, &[[127; 4]; 600], &[Taps([-127; 64]); 36], 3);
            assert!(sums.as_flattened().iter().all(|&sum| sum <= -6 * 32_768));
        }
    }
}
