//! The convolution with AVX-512 VNNI, with plain AVX-512, and with AVX2.

use std::arch::x86_64::*;

use fearless_simd::{Avx2, i8x32, i8x64, i32x8, i32x16, prelude::*};

use super::kernel::{Padded, Quad, Taps};
use super::lanes::Lanes;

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
    pub fn with_vnni<const FILTERS: usize, const POINTS: usize>(
        avx512: Avx512,
        input: Padded<'_>,
        weights: [&[Taps]; FILTERS],
        sums: [&mut [Lanes<i32>]; FILTERS],
    ) {
        let (length, mut sums) = (weights[0].len() / input.rows, sums);
        for first in (0..input.windows.len()).step_by(POINTS) {
            let mut totals = [[_mm512_setzero_si512(); FILTERS]; POINTS];
            for row in 0..input.rows {
                let (rows, mut taps) = (rows::<POINTS>(input, first, row, length), weights);
                taps.iter_mut().for_each(|taps| *taps = &taps[row * length..][..length]);
                for at in 0..length {
                    for (totals, quads) in totals.iter_mut().zip(&rows) {
                        let quad = _mm512_set1_epi32(i32::from_le_bytes(quads[at]));
                        for (total, taps) in totals.iter_mut().zip(&taps) {
                            let taps = i8x64::from_slice(avx512, &taps[at].0).into();
                            *total = _mm512_dpbusd_epi32(*total, quad, taps);
                        }
                    }
                }
            }
            for (filter, sums) in sums.iter_mut().enumerate() {
                for (point, totals) in (first..).zip(&totals) {
                    if let Some(sum) = sums.get_mut(point) {
                        i32x16::simd_from(avx512, totals[filter]).store_slice(sum);
                    }
                }
            }
        }
    }
);

fearless_simd::kernel!(
    pub fn with_avx2(avx2: Avx2, input: Padded<'_>, weights: &[Taps], sums: &mut [Lanes<i32>]) {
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
    sums: &mut [Lanes<i32>],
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

/// For the first AVX-512 processors, which have no VNNI. Returns whether this machine could run it.
#[allow(unsafe_code, reason = "fearless_simd has no level for these processors")]
pub fn with_avx512bw(input: Padded<'_>, weights: &[Taps], sums: &mut [Lanes<i32>]) -> bool {
    if !is_x86_feature_detected!("avx512bw") {
        return false;
    }
    // SAFETY: the processor has the one feature that these functions are compiled for.
    unsafe {
        match weights.len() / input.rows {
            length if length % 12 == 0 => in_wide_runs::<12>(input, weights, sums),
            length if length % 9 == 0 => in_wide_runs::<9>(input, weights, sums),
            _ => in_wide_runs::<4>(input, weights, sums),
        }
    }
    true
}

/// [`in_runs`] with one register a point.
#[target_feature(enable = "avx512bw")]
#[allow(unsafe_code, reason = "a load and a store of whole registers")]
fn in_wide_runs<const RUN: usize>(input: Padded<'_>, weights: &[Taps], sums: &mut [Lanes<i32>]) {
    const POINTS: usize = 9;
    let length = weights.len() / input.rows;
    for (tile, sums) in sums.chunks_mut(POINTS).enumerate() {
        let mut totals = [_mm512_setzero_si512(); POINTS];
        for row in 0..input.rows {
            let rows = rows::<POINTS>(input, tile * POINTS, row, length);
            for (run, weights) in
                weights[row * length..][..length].as_chunks::<RUN>().0.iter().enumerate()
            {
                let mut short = [_mm512_setzero_si512(); POINTS];
                for (at, taps) in weights.iter().enumerate() {
                    // SAFETY: both are 64 bytes, for which any bits are valid.
                    let taps = unsafe { std::mem::transmute::<Taps, __m512i>(*taps) };
                    for (sum, quads) in short.iter_mut().zip(&rows) {
                        let quad = _mm512_set1_epi32(i32::from_le_bytes(
                            quads.as_chunks::<RUN>().0[run][at],
                        ));
                        *sum = _mm512_adds_epi16(*sum, _mm512_maddubs_epi16(quad, taps));
                    }
                }
                for (total, short) in totals.iter_mut().zip(&short) {
                    *total =
                        _mm512_add_epi32(*total, _mm512_madd_epi16(*short, _mm512_set1_epi16(1)));
                }
            }
        }
        for (sum, total) in sums.iter_mut().zip(totals) {
            // SAFETY: as above.
            *sum = unsafe { std::mem::transmute::<__m512i, Lanes<i32>>(total) };
        }
    }
}
