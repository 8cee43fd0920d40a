# Every real FBX file gives a picture that is not blank, and the same one on any number of threads.
source "$(dirname "$0")/../lib.sh"

need_program
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# A file that was saved with decimal commas is rightly refused. Any other failure counts.
draw() {
  local status=0
  "$KUGUTSU" render --size 96x96 "$@" 2>"$out/log" || status=$?
  if [ $status -gt 1 ] || grep -v -e '^warning: ' -e 'saved with decimal commas' "$out/log"; then exit 1; fi
}
draw "$KUGUTSU_MODELS/fbx" --threads 1 -o "$out/one"
draw "$KUGUTSU_MODELS/fbx" --threads 3 -o "$out/three"
diff -r "$out/one" "$out/three"

draw assets/puppet.fbx --hide '*' -o "$out/blank.png"
if find "$out/one" -name '*.png' -exec cmp -s "$out/blank.png" {} \; -print | grep .; then
  echo "these pictures are blank" >&2
  exit 1
fi
