//! Binary FBX with sound framing around records that are anything but.

#![no_main]

use kugutsu_fuzz::records::Record;

libfuzzer_sys::fuzz_target!(|text: &[u8]| kugutsu_fuzz::exercise(&Record::parse(text).to_binary(), b""));

libfuzzer_sys::fuzz_mutator!(|text: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut root = Record::parse(&text[..size]);
    root.mutate(&mut fastrand::Rng::with_seed(seed.into()));
    let mutated = root.to_text();
    let size = mutated.len().min(most);
    text[..size].copy_from_slice(&mutated.as_bytes()[..size]);
    size
});
