# Converts every model to GLB, and has the Khronos validator read each file.
source "$(dirname "$0")/../lib.sh"

command -v npm >/dev/null || need_packages nodejs npm
npm install --silent --no-audit --no-fund --prefix "$TOOLS/gltf-validator" gltf-validator@2.0.0-dev.3.10
need_program
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# The only models that may be refused are those whose numbers the saving program has spoilt.
"$KUGUTSU" convert "$KUGUTSU_MODELS" assets -o "$out/glb" 2>"$out/log" || [ $? = 1 ]
if grep '^error' "$out/log" | grep -v -e TrialNoise -e 'decimal commas'; then exit 1; fi
NODE_PATH=$TOOLS/gltf-validator/node_modules node .ci/gltf/validate.cjs "$out/glb"
