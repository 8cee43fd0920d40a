# The library builds for WebAssembly, with no C compiler for that target.
source "$(dirname "$0")/../lib.sh"
source .ci/tools.sh

cross wasm32-unknown-unknown cargo build --quiet --package kugutsu
