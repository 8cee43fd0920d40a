#!/usr/bin/env bash
# Prints the tables in docs/speed.md. Usage: bench/run.sh [library|programs|features|startup]; with none, all.
# It needs the folder of test models, Python 3.11, npm, assimp and Xvfb, and fetches the peers into a cache.
source "$(dirname "$0")/../.ci/lib.sh"
PART=${1:-all}
wanted() { [ "$PART" = all ] || [ "$PART" = "$1" ]; }
MODELS=$KUGUTSU_MODELS/fbx
LARGE=${KUGUTSU_LARGE:-$TOOLS/large}
WALK=$MODELS/guillaumeblanc+ozz-animation/media/fbx/pab/walk.fbx

cargo build --quiet --release -p kugutsu-bench -p kugutsu-cli
BENCH=$TARGET/release/kugutsu-bench
KUGUTSU=$TARGET/release/kugutsu

python_with() {
  [ -x "$TOOLS/$1/bin/python" ] || { python3 -m venv "$TOOLS/$1" && "$TOOLS/$1/bin/pip" install -q "$2"; } >&2
  echo "$TOOLS/$1/bin/python"
}

[ -f "$LARGE/scan.mqo" ] || { need_blender && "$BPY" "$SHARED/tools/make-large-models.py" "$LARGE"; } >&2

echo "| Work | Peer | Kugutsu, one thread | Kugutsu, two threads |"
echo "|---|---|---|---|"

if wanted library; then
  [ -f "$LARGE/scan.obj" ] || "$KUGUTSU" convert "$LARGE/scan.mqo" -o "$LARGE/scan.obj" >&2
  if [ ! -f "$LARGE/scan-text.fbx" ]; then
    need_packages assimp-utils
    assimp export "$LARGE/scan.fbx" "$LARGE/scan-text.fbx" -ffbxa >/dev/null
  fi
  "$BENCH" import "real FBX files" "$MODELS"
  for file in scan.fbx mocap.fbx city.fbx scan-text.fbx scan.mqo; do
    "$BENCH" import "$file" "$LARGE/$file"
  done
  "$BENCH" memory "$LARGE"/{scan.fbx,mocap.fbx,city.fbx,scan-text.fbx,scan.mqo}
  "$BENCH" pose "$WALK"
  "$BENCH" skin "$LARGE/mocap.fbx"
fi

if wanted programs; then
  need_packages xvfb xauth libgl1-mesa-dri libgl1 libegl1
  [ -d "$TOOLS/fbx2gltf/node_modules" ] || npm install --silent --prefix "$TOOLS/fbx2gltf" fbx2gltf >&2
  FBX2GLTF=$TOOLS/fbx2gltf/node_modules/fbx2gltf/bin/Linux/FBX2glTF
  chmod +x "$FBX2GLTF"
  xvfb-run -a python3 bench/programs.py "$KUGUTSU" "$FBX2GLTF" "$(python_with f3d f3d)" "$MODELS"
fi

if wanted features; then
  echo
  "$BENCH" scaling
  echo
  "$BENCH" features assets/puppet.fbx assets/daruma.mqo "$LARGE"/{mocap.fbx,scan.fbx}
fi

if wanted startup; then
  need_packages xvfb mesa-vulkan-drivers libvulkan1 libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1
  cargo build --quiet --release -p kugutsu-cli --features viewer
  echo
  python3 bench/startup.py "$KUGUTSU" fuzz/seeds/character.fbx "$(find "$MODELS" -name knightRed.fbx)" assets/{daruma.mqo,puppet.fbx}
fi
