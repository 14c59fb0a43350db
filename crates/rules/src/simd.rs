//! The kernels that gain from particular instructions, each with a portable twin.
//!
//! `fearless_simd` picks the instruction set at run time. Code under [`vectorized!`] must be
//! `#[inline(always)]` to be compiled for it.

use fearless_simd::{mask8x64, prelude::*, u8x64};

/// Evaluates `$body` with `$simd` bound to the best instruction set of this machine.
///
/// Each instruction set is another copy of the board's code to compile, for each of its widths. So on
/// x86-64 there are three, and no copy for processors whose best is SSE4.2.
macro_rules! vectorized {
    ($simd:pat => $body:expr) => {{
        let level = fearless_simd::Level::new();
        #[cfg(target_arch = "x86_64")]
        let value = if let Some(avx512) = level.as_avx512() {
            $crate::simd::compiled_for(avx512, #[inline(always)] |$simd| $body)
        } else if let Some(avx2) = level.as_avx2() {
            $crate::simd::compiled_for(avx2, #[inline(always)] |$simd| $body)
        } else {
            let sse2 = level.as_sse2().expect("every x86-64 processor has it");
            $crate::simd::compiled_for(sse2, #[inline(always)] |$simd| $body)
        };
        #[cfg(not(target_arch = "x86_64"))]
        let value = fearless_simd::dispatch!(level, $simd => $body);
        value
    }};
}
pub(crate) use vectorized;

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn compiled_for<S: Simd, T>(simd: S, work: impl FnOnce(S) -> T) -> T {
    simd.vectorize(
        #[inline(always)]
        || work(simd),
    )
}

/// Starts to bring an address into the cache. Its portable twin does nothing.
#[inline(always)]
#[allow(unsafe_code, reason = "the instruction has no safe form")]
pub(crate) fn fetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is a hint. It reads nothing and never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// One of the set bits, if there are any. Each is as likely as the next, for an even `random`.
#[inline(always)]
pub(crate) fn choose<S: Simd, const W: usize>(
    simd: S,
    words: &[u64; W],
    random: u64,
) -> Option<usize> {
    let (mut below, mut count) = ([0; W], 0);
    for (below, word) in below.iter_mut().zip(words) {
        *below = count;
        count += word.count_ones();
    }
    let rank = ((u128::from(random) * u128::from(count)) >> 64) as u32;
    let index: usize = below[1..].iter().map(|&below| usize::from(below <= rank)).sum();
    (count > 0)
        .then(|| index * 64 + select_in_word(simd, words[index], rank - below[index]) as usize)
}

#[inline(always)]
fn select_in_word<S: Simd>(simd: S, word: u64, rank: u32) -> u32 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return select_by_deposit(avx2, word, rank);
    }
    let _ = simd;
    select_by_halving(word, rank)
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn select_by_deposit(_avx2: Avx2, word: u64, rank: u32) -> u32 {
        std::arch::x86_64::_pdep_u64(1 << rank, word).trailing_zeros()
    }
);

#[inline(always)]
fn select_by_halving(word: u64, rank: u32) -> u32 {
    let mut bit = 0;
    for half in [32, 16, 8, 4, 2, 1] {
        let below = (word & ((1 << (bit + half)) - 1)).count_ones();
        bit += if below <= rank { half } else { 0 };
    }
    bit
}

/// Writes one byte, 0 or 1, for each of the first `bytes.len()` bits.
#[inline(always)]
pub(crate) fn expand<S: Simd>(simd: S, words: &[u64], bytes: &mut [u8]) {
    let spread = |word| {
        let (ones, zeros) = (u8x64::splat(simd, 1), u8x64::splat(simd, 0));
        mask8x64::from_bitmask(simd, word).select(ones, zeros)
    };
    let (whole, rest) = (bytes.len() / 64, bytes.len() % 64);
    if whole == 0 {
        return expand_bit_by_bit(words, bytes);
    }
    for (chunk, &word) in bytes.chunks_exact_mut(64).zip(words) {
        spread(word).store_slice(chunk);
    }
    if rest != 0 {
        // The last 64 bytes in one store, which overlaps the one before it.
        let word = words[whole] << (64 - rest) | words[whole - 1] >> rest;
        let start = bytes.len() - 64;
        spread(word).store_slice(&mut bytes[start..]);
    }
}

#[inline(always)]
fn expand_bit_by_bit(words: &[u64], bytes: &mut [u8]) {
    for (bit, byte) in bytes.iter_mut().enumerate() {
        *byte = (words[bit / 64] >> (bit % 64) & 1) as u8;
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

    use super::*;

    fn levels() -> Vec<Level> {
        let mut levels = vec![Level::new(), Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        levels.dedup_by_key(|level| format!("{level:?}"));
        levels
    }

    #[test]
    fn every_instruction_set_gives_the_plain_answer() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        for length in 1..=640usize {
            let words = [0; 10].map(|_| rng.random::<u64>() & rng.random::<u64>());
            let mut expected = vec![0; length];
            expand_bit_by_bit(&words, &mut expected);
            for level in levels() {
                let mut bytes = vec![9; length];
                dispatch!(level, simd => expand(simd, &words, &mut bytes));
                assert_eq!(bytes, expected, "{level:?}");
                let set: Vec<_> =
                    (0..640).filter(|bit| words[bit / 64] >> (bit % 64) & 1 == 1).collect();
                let rank = length % set.len();
                let random = (u64::MAX / set.len() as u64 + 1) * rank as u64;
                assert_eq!(dispatch!(level, simd => choose(simd, &words, random)), Some(set[rank]));
                assert_eq!(dispatch!(level, simd => choose(simd, &[0; 2], random)), None);
            }
        }
    }
}
