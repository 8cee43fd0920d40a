#!/bin/bash
# Times the same work through Rust, C and Python: bash bench/bindings/run.sh ANIMATED_MODEL...
# Each figure is the best of many runs, in microseconds. PROFILE=dev skips the release build.
source "$(dirname "$0")/../../.ci/lib.sh"
models=$OLDPWD
source .ci/tools.sh

profile=${PROFILE:-release}
built=$TARGET/${profile/dev/debug}
work=$TARGET/bench-bindings
need_python_tools
rm -rf "$work"
cargo build --quiet --profile "$profile" --package kugutsu-c --lib --example direct
"$PYTHON_TOOLS/maturin" build --quiet --profile "$profile" --manifest-path crates/kugutsu-python/Cargo.toml --out "$work"
"$PYTHON_TOOLS/pip" install --quiet --disable-pip-version-check --no-deps --target "$work" "$work"/*.whl
cc -O2 bench/bindings/through.c -Icrates/kugutsu-c/include "$built/libkugutsu_c.a" -lpthread -lm -ldl -o "$work/c"

for model in "$@"; do
  [[ $model = /* ]] || model=$models/$model
  echo "$model"
  {
    "$built/examples/direct" "$model" | sed 's/^/Rust /'
    "$work/c" "$model" | sed 's/^/C /'
    PYTHONPATH=$work "$PYTHON_TOOLS/python" bench/bindings/through.py "$model" | sed 's/^/Python /'
  } | awk '$1 == "Rust" { rust[$2] = $3; next }
    { printf "  %-14s %-7s %12.2f   Rust %12.2f   %.2fx\n", $2, $1, $3, rust[$2], $3 / rust[$2] }'
done
