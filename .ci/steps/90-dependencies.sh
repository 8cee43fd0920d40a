# Every dependency is used, comes from crates.io, and has a licence that deny.toml allows.
source "$(dirname "$0")/../lib.sh"

checkers=$TOOLS/cargo-deny-0.19.0-machete-0.9.1
if [ ! -x "$checkers/bin/cargo-machete" ] || [ ! -x "$checkers/bin/cargo-deny" ]; then
  micromamba create --quiet --yes --prefix "$checkers" --channel conda-forge --no-deps cargo-deny=0.19.0 cargo-machete=0.9.1
fi

"$checkers/bin/cargo-machete" crates
"$checkers/bin/cargo-deny" --workspace --all-features check --hide-inclusion-graph licenses sources
