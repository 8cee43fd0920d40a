//! Metasequoia documents, with a sound rig for any that asks for one.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| kugutsu_fuzz::exercise(bytes, kugutsu_fuzz::RIG.as_bytes()));
