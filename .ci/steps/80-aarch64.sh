# The SIMD kernels on NEON: kugutsu-core's tests for aarch64, under qemu.
source "$(dirname "$0")/../lib.sh"
source .ci/tools.sh

need_packages qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER='qemu-aarch64 -L /usr/aarch64-linux-gnu'
# Emulated and unoptimised too, the tests would take longer than optimising them does.
cross aarch64-unknown-linux-gnu cargo test --quiet --package kugutsu-core --tests \
  --config profile.dev.package.kugutsu-core.opt-level=1
