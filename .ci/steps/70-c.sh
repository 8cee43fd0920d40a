# The C API: its header is up to date, and its test program is clean under Valgrind, however it is linked.
# With --update, this only writes the header.
source "$(dirname "$0")/../lib.sh"

need_packages cbindgen-web cmake make g++ pkg-config valgrind
crate=$PWD/crates/kugutsu-c
header=$crate/include/kugutsu.h
generate() { cbindgen --quiet --config "$crate/cbindgen.toml" "$crate/src/lib.rs"; }
if [ "${1:-}" = --update ]; then
  generate >"$header"
  exit
fi
generate | diff -u "$header" - || { echo "kugutsu.h is out of date: run bash $0 --update" >&2; exit 1; }
g++ -fsyntax-only -std=c++11 -Wall -Wextra -Wpedantic -Werror -x c++ "$header"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The workspace's own build has the library already. The Direct3D 9 step covers CMake's call to cargo.
cargo build --quiet
cmake -S "$crate" -B "$work/library" -DKUGUTSU_PROFILE=dev -DKUGUTSU_TARGET_DIR="$TARGET" -DCMAKE_INSTALL_LIBDIR=lib \
  >/dev/null
cmake --install "$work/library" --prefix "$work/prefix" >/dev/null
cmake -S "$crate/tests" -B "$work/tests" -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build "$work/tests" >/dev/null
read -ra flags < <(PKG_CONFIG_PATH=$work/prefix/lib/pkgconfig pkg-config --cflags --libs kugutsu)
gcc "$crate/tests/api.c" -o "$work/tests/api-pkg-config" "${flags[@]}" -lm

functions() { nm --dynamic --format=just-symbols "$@" | grep ^kg_ | sort; }
diff <(functions --defined-only "$work/prefix/lib/libkugutsu_c.so") <(functions "$work/tests/api-shared") ||
  { echo "api.c does not call these functions" >&2; exit 1; }

cd "$crate/tests/flag"
"$work/tests/api-static"
LD_LIBRARY_PATH=$work/prefix/lib "$work/tests/api-pkg-config"
valgrind --quiet --error-exitcode=1 --leak-check=full --fair-sched=yes --num-callers=40 \
  --suppressions="$crate/valgrind.supp" "$work/tests/api-shared"
