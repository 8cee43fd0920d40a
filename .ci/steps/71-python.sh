# The wheel installs into a fresh virtual environment outside the checkout, and passes its tests there.
source "$(dirname "$0")/../lib.sh"
source .ci/tools.sh

need_python_tools
crate=$PWD/crates/kugutsu-python
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# PyO3 turns on features that keep it from sharing the other steps' build, so this one is left unoptimised.
CARGO_PROFILE_DEV_OPT_LEVEL=0 "$PYTHON_TOOLS/maturin" build --quiet --manifest-path "$crate/Cargo.toml" \
  --profile dev --target-dir "$TARGET/python" --out "$work"

cd "$work"
python3 -m venv environment
environment/bin/pip install --quiet --disable-pip-version-check --no-compile ./kugutsu-*-abi3-*.whl \
  pytest pillow 'dask[distributed]' mypy
environment/bin/python -m pytest --quiet -p no:cacheprovider "$crate/tests"
# The stubs agree with the module. Its compiled half is private, and has none of its own.
environment/bin/python -m mypy.stubtest kugutsu --allowlist <(echo kugutsu.kugutsu)
