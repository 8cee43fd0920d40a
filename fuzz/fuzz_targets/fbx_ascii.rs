//! ASCII FBX, byte by byte.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| kugutsu_fuzz::exercise(bytes, b""));
