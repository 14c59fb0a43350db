//! Any bytes.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| tianyuan_rules_fuzz::read_and_write(bytes));
