//! Binary FBX, byte by byte, which mostly tries the framing.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| kugutsu_fuzz::exercise(bytes, b""));
