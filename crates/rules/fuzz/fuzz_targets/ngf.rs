//! Any bytes as the moves of an NGF file, and as its header.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let header =
        b"Game\n19\nann 1D\nbo 2D\nplace\n0\n0\n6\n20200102\n5\nBlack wins!\n1\nPMABBREER\n";
    tianyuan_rules_fuzz::read_and_write(&[header, bytes].concat());
    tianyuan_rules_fuzz::read_and_write(&[bytes, b"\n1\nPMABBREER\n"].concat());
});
