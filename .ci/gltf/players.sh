# Plays converted characters in three.js and in Blender, and compares them with our own pose and picture.
# Usage: bash .ci/gltf/players.sh OUTPUT_FOLDER MODEL...
# It downloads Chromium and Blender, so it is not one of the steps. Set KUGUTSU or BPY to use a program that you have.
out=$(realpath -m "$1")
mapfile -t models < <(realpath "${@:2}")
source "$(dirname "$0")/../lib.sh"

need_packages chromium
npm install --silent --no-audit --no-fund --prefix "$TOOLS/three" three@0.188.0 puppeteer-core@24.43.1
[ -n "${BPY:-}" ] || need_blender
[ -n "${KUGUTSU:-}" ] || need_program

TIME=0.4
for model in "${models[@]}"; do
  folder=$out/$(basename "${model%.*}")
  mkdir -p "$folder"
  "$KUGUTSU" convert "$model" -o "$folder/model.glb"
  # The animation with the most keys, which is not a still pose.
  node -e '
    const file = require("fs").readFileSync(process.argv[1]);
    const { animations, accessors } = JSON.parse(file.subarray(20, 20 + file.readUInt32LE(12)));
    const keys = (it) => it.samplers.reduce((sum, sampler) => sum + accessors[sampler.input].count, 0);
    process.stdout.write(animations.sort((a, b) => keys(b) - keys(a))[0].name)' "$folder/model.glb" >"$folder/clip.txt"
  clip=(--clip "$(cat "$folder/clip.txt")")
  "$KUGUTSU" convert "$model" "${clip[@]}" -o "$folder/motion.bvh"
  "$KUGUTSU" convert "$model" "${clip[@]}" --time $TIME -o "$folder/posed.obj"
  "$KUGUTSU" render "$model" "${clip[@]}" --time $TIME -o "$folder/kugutsu.png" \
    --size 256x256 --angle front --orthographic --background transparent
done
NODE_PATH=$TOOLS/three/node_modules node .ci/gltf/three.cjs $TIME "$out"/*/
"$BPY" .ci/gltf/compare.py $TIME "$out"/*/
