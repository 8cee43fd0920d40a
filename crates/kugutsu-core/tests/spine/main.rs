//! Geometry and playback, against plain scalar arithmetic and seeded random inputs.

mod allocation;
mod drawing;
mod playback;
mod rig;
mod tangents;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
