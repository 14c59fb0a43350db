//! The integer part of a 3×3 convolution, for AVX-512 VNNI, for AVX2, and in plain Rust. All three
//! give the same sums.

use fearless_simd::Level;

/// The output channels that one pass makes.
pub const LANES: usize = 16;
/// The largest activation. AVX2 adds two products in 16 bits, where 255 × 127 × 2 would saturate.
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
    /// For each point, where the top left of its 3×3 window starts.
    pub windows: &'a [usize],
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
        for (row, weights) in weights.chunks_exact(weights.len() / 3).enumerate() {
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

    use fearless_simd::{i8x32, i8x64, i32x8, i32x16, prelude::*};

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
                for (row, weights) in weights.chunks_exact(weights.len() / 3).enumerate() {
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
            // Two registers a point, of sixteen.
            const POINTS: usize = 4;
            let ones = _mm256_set1_epi16(1);
            for (tile, sums) in sums.chunks_mut(POINTS).enumerate() {
                let mut totals = [[_mm256_setzero_si256(); 2]; POINTS];
                for (row, weights) in weights.chunks_exact(weights.len() / 3).enumerate() {
                    let rows = rows::<POINTS>(input, tile * POINTS, row, weights.len());
                    for (at, taps) in weights.iter().enumerate() {
                        let taps: [__m256i; 2] = [
                            i8x32::from_slice(avx2, &taps.0[..32]).into(),
                            i8x32::from_slice(avx2, &taps.0[32..]).into(),
                        ];
                        for (halves, quads) in totals.iter_mut().zip(rows) {
                            let quad = _mm256_set1_epi32(i32::from_le_bytes(quads[at]));
                            for (total, taps) in halves.iter_mut().zip(taps) {
                                *total = _mm256_add_epi32(
                                    *total,
                                    _mm256_madd_epi16(_mm256_maddubs_epi16(quad, taps), ones),
                                );
                            }
                        }
                    }
                }
                for (sum, [low, high]) in sums.iter_mut().zip(totals) {
                    i32x8::simd_from(avx2, low).store_slice(&mut sum[..8]);
                    i32x8::simd_from(avx2, high).store_slice(&mut sum[8..]);
                }
            }
        }
    );
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn every_instruction_set_gives_the_plain_sums_even_at_the_extremes() {
        let mut rng = crate::Random::seed_from_u64(1);
        for (points, extreme) in [(1, false), (11, false), (25, true)] {
            let mut value = |least: i8| if extreme { 127 } else { rng.random_range(least..=127) };
            let quads: Vec<Quad> = (0..600).map(|_| [0; 4].map(|_| value(0) as u8)).collect();
            let weights: Vec<Taps> = (0..36).map(|_| Taps([0; 64].map(|_| value(-127)))).collect();
            let windows: Vec<usize> = (0..points).map(|point| 4 * point).collect();
            let sums = |level| {
                let mut sums = vec![[1; LANES]; points];
                convolve(
                    level,
                    Padded { quads: &quads, stride: 200, windows: &windows },
                    &weights,
                    &mut sums,
                );
                sums
            };
            let plain = sums(Level::baseline());
            assert!(!extreme || plain[0] == [36 * 4 * 127 * 127; LANES]);
            assert_eq!(sums(Level::new()), plain);
            #[cfg(target_arch = "x86_64")]
            assert!(Level::new().as_avx2().is_none_or(|avx2| sums(Level::Avx2(avx2)) == plain));
        }
    }
}
