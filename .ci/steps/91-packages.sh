# Outside the checkout, the crates that `cargo package` builds install the program and run the library's example.
source "$(dirname "$0")/../lib.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export CARGO_TARGET_DIR=$TARGET/packages CARGO_INCREMENTAL=0

rm -rf "$CARGO_TARGET_DIR/package"
cargo package --quiet --workspace --no-verify --allow-dirty --exclude-lockfile \
  --exclude kugutsu-bench --exclude kugutsu-c --exclude kugutsu-python

# Until they are published, the unpacked crates stand in for the registry's.
mkdir -p "$work/.cargo" "$work/assets"
echo '[patch.crates-io]' >"$work/.cargo/config.toml"
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do
  name=$(basename "${crate%-*}")
  mkdir "$work/$name"
  tar -xzf "$crate" -C "$work/$name" --strip-components=1
  echo "$name = { path = \"$name\" }" >>"$work/.cargo/config.toml"
done
cp assets/puppet.fbx "$work/assets"

cargo new --quiet --vcs none "$work/example"
echo 'kugutsu = "*"' >>"$work/example/Cargo.toml"
{
  echo 'fn main() -> Result<(), Box<dyn std::error::Error>> {'
  sed -n '/^\/\/! ```$/,/^\/\/! ```$/p' crates/kugutsu/src/lib.rs | cut -c5- | grep -v '^```\|^# '
  echo 'Ok(()) }'
} >"$work/example/src/main.rs"

# The checkout's lock file keeps the other crates at the versions that were tested.
cp Cargo.lock "$work/kugutsu-cli"
cp Cargo.lock "$work/example"
cd "$work"
cargo metadata --quiet --format-version 1 --manifest-path kugutsu-cli/Cargo.toml >/dev/null
cargo install --quiet --debug --locked --path kugutsu-cli --root .
bin/kugutsu render assets/puppet.fbx --size 64 -o puppet.png
test -s puppet.png
cargo run --quiet --manifest-path example/Cargo.toml | grep 'Puppet: .* triangles'
