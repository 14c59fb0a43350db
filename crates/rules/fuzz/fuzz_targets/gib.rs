//! Any bytes as the rest of a GIB file, cut short and whole.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    tianyuan_rules_fuzz::read_and_write(&[b"\\HS\n", bytes].concat());
    tianyuan_rules_fuzz::read_and_write(&[b"\\HS\n", bytes, b"\n\\GE\n"].concat());
});
