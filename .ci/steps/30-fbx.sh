# Other people's FBX files: against ufbx directly, and through the judge against ufbx and the authoring tools' exports.
source "$(dirname "$0")/../lib.sh"
cargo test --quiet -p kugutsu-bench --test ufbx -- --ignored

need_program
cargo build --quiet --release --locked --manifest-path "$SHARED/judge/Cargo.toml" --target-dir "$TOOLS/judge"
judge=$TOOLS/judge/release/judge
export KUGUTSU
convert='"$KUGUTSU" convert "$IN" -o "$OUT" --include-hidden'

# One case was exported with Blender's UV smoothing away from its default, a setting that FBX has no field for.
# Its positions and faces are judged, and its UVs are not.
cases=$(mktemp -d)
trap 'rm -r "$cases"' EXIT
ln -s "$(realpath "$KUGUTSU_MODELS")"/suite/*.{fbx,obj} "$cases"
sed '/^blender_312x_vertex_crease.*--subdivide/s/,uvs//' "$KUGUTSU_MODELS/suite/cases.tsv" >"$cases/cases.tsv"
"$judge" exports --run "$convert" "$cases/cases.tsv"

# ufbx, the judge's reference, loses an object in each of two files. They are judged apart, below.
jar=$KUGUTSU_MODELS/fbx/cyrillef+FBX-glTF/models/ParticleBubbles/ParticleBubbles.fbx
quotes=$KUGUTSU_MODELS/suite/max_quote_6100_ascii.fbx
mapfile -t files < <(find "$KUGUTSU_MODELS"/{suite,fbx} -iname '*.fbx' | grep -vxF -e "$jar" -e "$quotes")
"$judge" playback --run "$convert" "${files[@]}" | sed '/^SKIP/d'

# ufbx does not know the NURBS surfaces of version 6.0, so it sees this scene without its jar.
"$judge" playback --run "$convert --hide jar2 --show 'bubbles_*'" "$jar"
# Two of three boxes have one name, and ufbx keeps only the first. The binary twin, judged above, has all three.
"$KUGUTSU" convert "${quotes/_ascii/_binary}" -o "$cases/twin.obj"
printf '%s\ttwin.obj\t\t1\tnone\t0.001\tpositions,normals,uvs,faces\n' "${quotes##*/}" >"$cases/twin.tsv"
"$judge" exports --run "$convert" "$cases/twin.tsv"

need_blender
"$BPY" .ci/fbx/from_blender.py "$KUGUTSU"
