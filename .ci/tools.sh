# Cross toolchains and Python tools, for the steps that need them. Source it after lib.sh.

# `cross TRIPLE COMMAND...` runs a command in which cargo builds for that target, unoptimised. Where the toolchain has no
# standard library for the target, cargo builds one from source.
cross() (
  export CARGO_BUILD_TARGET=$1 CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_INCREMENTAL=0 CARGO_TARGET_DIR=$TARGET/cross
  shift
  if [ ! -d "$(rustc --print target-libdir --target "$CARGO_BUILD_TARGET")" ]; then
    need_rust_source
    export PATH=$SOURCE_TOOLCHAIN/bin:$PATH RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind,panic_abort
  fi
  "$@"
)

# Sets SOURCE_TOOLCHAIN to a copy of the Rust toolchain that has the standard library's source.
need_rust_source() {
  local version sysroot
  version=$(rustc -V | cut -d' ' -f2)
  sysroot=$(rustc --print sysroot)
  SOURCE_TOOLCHAIN=$TOOLS/rust-$version
  [ -d "$SOURCE_TOOLCHAIN" ] && return
  local partial=$SOURCE_TOOLCHAIN.partial
  rm -rf "$partial"
  micromamba create --quiet --yes --prefix "$partial/conda" --channel conda-forge --no-deps "rust-src=$version"
  cp -a "$sysroot/bin" "$sysroot/lib" "$partial"
  cp -aL "$partial/conda/lib/rustlib/src" "$partial/lib/rustlib"
  rm -rf "$partial/conda"
  mv "$partial" "$SOURCE_TOOLCHAIN"
}

# Sets PYTHON_TOOLS to the folder that holds the programs of python-tools.txt.
need_python_tools() {
  PYTHON_TOOLS=$TOOLS/python-tools/bin
  [ -x "$PYTHON_TOOLS/pip" ] || python3 -m venv "$TOOLS/python-tools"
  "$PYTHON_TOOLS/pip" install --quiet --disable-pip-version-check --no-compile --requirement .ci/python-tools.txt
}
