# Shared by the steps, each of which also runs alone: bash .ci/steps/NAME.sh
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Other people's models, and the judge that compares our output with ufbx and with the authoring tools' exports.
SHARED=${SHARED:-$PWD/../shared}
export KUGUTSU_MODELS=$SHARED/models
export CARGO_PROFILE_DEV_DEBUG=false
TARGET=${CARGO_TARGET_DIR:-$PWD/target}
# Downloaded tools outlive a checkout, so that a second run on a machine is quick.
TOOLS=${KUGUTSU_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/kugutsu-ci}
mkdir -p "$TOOLS"

# Installs those of the named Debian packages that are missing.
need_packages() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  local sudo=
  [ "$(id -u)" = 0 ] || sudo=sudo
  $sudo apt-get update -qq
  DEBIAN_FRONTEND=noninteractive $sudo apt-get install -yqq --no-install-recommends -o DPkg::Lock::Timeout=600 "$@" >/dev/null
}

# Builds the program without the viewer, and sets KUGUTSU to it.
need_program() {
  cargo build --quiet
  KUGUTSU=$TARGET/debug/kugutsu
}

# Installs Blender as a Python module, and sets BPY to the Python that has it.
need_blender() {
  need_packages libxi6 libxxf86vm1 libxfixes3 libxrender1 libxkbcommon0 libgl1 libsm6
  BPY=$TOOLS/bpy/bin/python
  "$BPY" -m pip show --quiet bpy 2>/dev/null || { python3 -m venv "$TOOLS/bpy" && "$BPY" -m pip install --quiet bpy==5.0.1; }
}
