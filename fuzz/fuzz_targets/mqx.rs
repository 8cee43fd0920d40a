//! The `.mqx` file of a sound document, which is mirrored so that the weights and morphs are copied too.

#![no_main]

libfuzzer_sys::fuzz_target!(|rig: &[u8]| {
    kugutsu_fuzz::exercise(kugutsu_fuzz::RIGGED_DOCUMENT.replace("uid 5", "uid 5\nmirror 2").as_bytes(), rig);
});
