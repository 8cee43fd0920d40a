# Formatting and lints, for every crate and its tests.
source "$(dirname "$0")/../lib.sh"
cargo fmt --all --check
cargo clippy --quiet --workspace --all-targets --features kugutsu-cli/viewer -- -D warnings
