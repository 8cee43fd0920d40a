# Adds up our GLB files and FBX2glTF's, images aside, over the FBX files in a folder that both convert.
# Usage: bash .ci/gltf/sizes.sh FOLDER
models=$(realpath "$1")
source "$(dirname "$0")/../lib.sh"

npm install --silent --no-audit --no-fund --prefix "$TOOLS/fbx2gltf" fbx2gltf@0.9.7
peer=$TOOLS/fbx2gltf/node_modules/fbx2gltf/bin/Linux/FBX2glTF
chmod +x "$peer"
[ -n "${KUGUTSU:-}" ] || need_program
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

size() {
  node -e '
    const file = require("fs").readFileSync(process.argv[1]);
    const { images = [], bufferViews } = JSON.parse(file.subarray(20, 20 + file.readUInt32LE(12)));
    const bytes = (image) => image.uri?.length ?? bufferViews[image.bufferView].byteLength;
    process.stdout.write(`${images.reduce((left, image) => left - bytes(image), file.length)}`)' "$1"
}

find "$models" -iname '*.fbx' | sort | while read -r model; do
  # FBX2glTF unpacks embedded images beside its input.
  cp -f "$model" "$work/model.fbx"
  "$peer" -b -i "$work/model.fbx" -o "$work/peer" >/dev/null 2>&1 || continue
  "$KUGUTSU" convert "$model" -o "$work/ours.glb" 2>/dev/null
  echo "$(size "$work/ours.glb") $(size "$work/peer.glb") ${model#"$models/"}"
done | awk '{ print; ours += $1; peer += $2 } END { print ours, peer, "bytes in", NR, "files: Kugutsu, FBX2glTF"; exit ours > peer }'
