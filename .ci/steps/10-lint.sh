# Formatting and lints, for every crate and its tests.
source "$(dirname "$0")/../lib.sh"
cargo fmt --all --check
cargo fmt --check --manifest-path fuzz/Cargo.toml
cargo clippy --quiet --workspace --all-targets --features kugutsu-cli/viewer -- -D warnings
# Linting links nothing, so libFuzzer need not be compiled.
CUSTOM_LIBFUZZER_PATH=unused/libfuzzer.a cargo clippy --quiet --manifest-path fuzz/Cargo.toml --target-dir "$TARGET" -- -D warnings
