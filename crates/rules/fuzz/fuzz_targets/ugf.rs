//! Any bytes as the rest of a UGF file, cut short and whole.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tianyuan_rules_fuzz::read_and_write(&[b"[Header]\n", bytes].concat());
    tianyuan_rules_fuzz::read_and_write(&[b"[Header]\n", bytes, b"\n[Data]\n"].concat());
});
