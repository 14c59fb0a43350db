//! The integer part of the gradient by a convolution's weights: each input channel, at each place of
//! the window, times each output channel's delta, summed over the board.

use fearless_simd::Level;

use crate::eval::int8::lanes::{LANES, Lanes};

/// The largest delta. With it, four products fit in 16 bits, so every kernel gives the same sums.
pub const MOST_DELTA: f32 = 63.0;

/// For each output channel, a sum for each input channel.
type Sums = [Lanes<i32>; LANES];

/// Each lane of both operands holds the bytes of four cells in a row, which are signed in `deltas`.
/// `inputs` has an entry that starts at every cell, and `deltas` one at every fourth, an even number
/// of them. A row has so many cells. `sums` is for the nine places of a window, or for its centre.
pub fn correlate(
    level: Level,
    inputs: &[Lanes<i32>],
    row: usize,
    deltas: &[Lanes<i32>],
    sums: &mut [Sums],
) {
    match sums {
        [centre] => along_row(level, &inputs[row + 1..], deltas, std::array::from_mut(centre)),
        _ => {
            for (above, sums) in sums.as_chunks_mut::<3>().0.iter_mut().enumerate() {
                along_row(level, &inputs[above * row..], deltas, sums);
            }
        }
    }
}

/// For `N` places side by side.
fn along_row<const N: usize>(
    level: Level,
    inputs: &[Lanes<i32>],
    deltas: &[Lanes<i32>],
    sums: &mut [Sums; N],
) {
    let inputs = &inputs.as_chunks().0[..deltas.len()];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = level.as_avx512() {
        return x86::with_vnni(avx512, inputs, deltas, sums);
    } else if let Some(avx2) = level.as_avx2() {
        return x86::with_avx2(avx2, inputs, deltas, sums);
    }
    let _ = level;
    plainly(inputs, deltas, sums);
}

fn plainly(inputs: &[[Lanes<i32>; 4]], deltas: &[Lanes<i32>], sums: &mut [Sums]) {
    sums.fill(Sums::default());
    for (inputs, deltas) in inputs.iter().zip(deltas) {
        for (sums, inputs) in sums.iter_mut().zip(inputs) {
            for (sums, deltas) in sums.iter_mut().zip(deltas.0) {
                for (sum, inputs) in sums.iter_mut().zip(inputs.0) {
                    let pairs = inputs.to_le_bytes().into_iter().zip(deltas.to_le_bytes());
                    *sum += pairs.map(|(a, b)| i32::from(a) * i32::from(b as i8)).sum::<i32>();
                }
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::{i32x8, i32x16, prelude::*};

    use super::{LANES, Lanes, Sums};

    fearless_simd::kernel!(
        pub fn with_vnni<const N: usize>(
            avx512: Avx512,
            inputs: &[[Lanes<i32>; 4]],
            deltas: &[Lanes<i32>],
            sums: &mut [Sums; N],
        ) {
            const OUTPUTS: usize = 8;
            for first in [0, OUTPUTS] {
                let mut totals = [[_mm512_setzero_si512(); N]; OUTPUTS];
                for (inputs, deltas) in inputs.iter().zip(deltas) {
                    for (totals, &delta) in totals.iter_mut().zip(&deltas.0[first..first + OUTPUTS])
                    {
                        for (total, input) in totals.iter_mut().zip(inputs) {
                            let input = i32x16::from_slice(avx512, input).into();
                            *total = _mm512_dpbusd_epi32(*total, input, _mm512_set1_epi32(delta));
                        }
                    }
                }
                for (output, totals) in (first..).zip(totals) {
                    for (sums, total) in sums.iter_mut().zip(totals) {
                        i32x16::simd_from(avx512, total).store_slice(&mut sums[output]);
                    }
                }
            }
        }
    );

    fearless_simd::kernel!(
        pub fn with_avx2<const N: usize>(
            avx2: Avx2,
            inputs: &[[Lanes<i32>; 4]],
            deltas: &[Lanes<i32>],
            sums: &mut [Sums; N],
        ) {
            const OUTPUTS: usize = 2;
            let (inputs, deltas) = (inputs.as_chunks::<2>().0, deltas.as_chunks::<2>().0);
            for (first, half) in (0..LANES).step_by(OUTPUTS).flat_map(|it| [(it, 0), (it, 8)]) {
                let mut totals = [[_mm256_setzero_si256(); N]; OUTPUTS];
                for (inputs, deltas) in inputs.iter().zip(deltas) {
                    for (output, totals) in (first..).zip(&mut totals) {
                        for (place, total) in totals.iter_mut().enumerate() {
                            let product = |run: usize| {
                                let input = &inputs[run][place].0[half..half + 8];
                                let delta = _mm256_set1_epi32(deltas[run].0[output % LANES]);
                                _mm256_maddubs_epi16(i32x8::from_slice(avx2, input).into(), delta)
                            };
                            let both = _mm256_add_epi16(product(0), product(1));
                            let wide = _mm256_madd_epi16(both, _mm256_set1_epi16(1));
                            *total = _mm256_add_epi32(*total, wide);
                        }
                    }
                }
                for (output, totals) in (first..).zip(totals) {
                    for (sums, total) in sums.iter_mut().zip(totals) {
                        i32x8::simd_from(avx2, total)
                            .store_slice(&mut sums[output][half..half + 8]);
                    }
                }
            }
        }
    );

    #[test]
    fn every_instruction_set_gives_the_plain_sums_even_at_the_largest_values() {
        use rand::{RngExt, SeedableRng};

        let (mut rng, level) = (crate::Random::seed_from_u64(1), fearless_simd::Level::new());
        for (inputs, deltas) in [(0..=127, -63..=63), (127..=127, -63..=-63)] {
            let mut lanes = |range: &std::ops::RangeInclusive<i8>| {
                let mut byte = |_| rng.random_range(range.clone()) as u8;
                Lanes([0; LANES].map(|_| i32::from_le_bytes([0; 4].map(&mut byte))))
            };
            let inputs = [(); 6].map(|()| [(); 4].map(|()| lanes(&inputs)));
            let deltas = [(); 6].map(|()| lanes(&deltas));
            let [mut plain, mut vnni, mut avx2] = [[Sums::default(); 3]; 3];
            super::plainly(&inputs, &deltas, &mut plain);
            let ran = [
                level.as_avx512().map(|it| with_vnni(it, &inputs, &deltas, &mut vnni)),
                level.as_avx2().map(|it| with_avx2(it, &inputs, &deltas, &mut avx2)),
            ];
            for (ran, found) in ran.into_iter().zip([vnni, avx2]) {
                assert!(ran.is_none() || found == plain);
            }
        }
    }
}
