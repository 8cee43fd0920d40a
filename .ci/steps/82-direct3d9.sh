# Cross-compiles the Direct3D 9 example, runs it under Wine, and compares its pictures with those of `kugutsu render`.
# They are left in target/d3d9/pictures.
source "$(dirname "$0")/../lib.sh"
source .ci/tools.sh

need_packages cmake make g++-mingw-w64-x86-64-win32 wine wine64 xvfb xauth libgl1 libgl1-mesa-dri
need_python_tools
need_program

mingw=x86_64-w64-mingw32
windows() { cross x86_64-pc-windows-gnu "$@"; }
build=$TARGET/d3d9
pictures=$build/pictures
windows cmake -S examples/d3d9 -B "$build" -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_C_COMPILER=$mingw-gcc \
  -DCMAKE_CXX_COMPILER=$mingw-g++ -DCMAKE_CXX_FLAGS='-Wall -Wextra -Werror' \
  -DKUGUTSU_PROFILE=dev -DKUGUTSU_TARGET_DIR="$TARGET/cross" >/dev/null
CARGO_TERM_QUIET=true windows cmake --build "$build"
$mingw-gcc -shared .ci/d3d9/prng.c -o "$build/bcryptprimitives.dll" -ladvapi32

# The example with one line broken, to show that the comparison can fail. These use the DLL, so that it is tested too.
mutant() {
  sed "$2" examples/d3d9/main.cpp | $mingw-g++ -std=c++17 -x c++ - -x none -o "$build/$1.exe" -municode -static \
    -Iexamples/d3d9 -Icrates/kugutsu-c/include "$TARGET/cross/x86_64-pc-windows-gnu/debug/libkugutsu_c.dll.a" -ld3d9
}
cp "$TARGET/cross/x86_64-pc-windows-gnu/debug/kugutsu_c.dll" "$build"
mutant mirrored 's/kg_layout_direct3d9();/& options.layout.left_handed = false;/'
mutant inside-out 's/D3DCULL_CW : D3DCULL_CCW/D3DCULL_CCW : D3DCULL_CW/'
mutant frozen 's/kg_instance_seek(instance, time)/kg_instance_seek(instance, 0)/'

rm -rf "$pictures"
mkdir "$pictures"
cp assets/puppet.fbx assets/daruma.* crates/kugutsu-c/tests/flag/* "$pictures"
compare=$PWD/.ci/d3d9/compare.py
cd "$pictures"
mv daruma.mqo だるま.mqo

render() { "$KUGUTSU" render --size 640x480 --angle 30,15 "$@"; }
render puppet.fbx --time 0 -o puppet-early.png
render puppet.fbx --time 0.6 -o puppet-late.png
render flag.fbx --time 0.5 -o flag-late.png 2>/dev/null
render だるま.mqo -o daruma-still.png

export LC_ALL=C.UTF-8 WINEPREFIX=$TOOLS/wine WINEDEBUG=-all,err+module WINEDLLOVERRIDES='mscoree,mshtml='
xvfb-run --auto-servernum --server-args='-screen 0 1024x768x24' bash -e <<'END'
  trap 'wineserver --wait' EXIT
  shoot() { timeout 600 wine "../$1.exe" "${@:2}" </dev/null; }
  shoot d3d9 puppet.fbx --shot 0 puppet-early.ppm
  shoot d3d9 puppet.fbx --shot 0.6 puppet-late.ppm
  shoot d3d9 だるま.mqo --shot 0 daruma-still.ppm
  shoot d3d9 flag.fbx --shot 0.5 flag-late.ppm --scroll 2
  shoot d3d9 flag.fbx --shot 0.5 scrolled.ppm --scroll 1
  shoot mirrored puppet.fbx --shot 0.6 mirrored.ppm
  shoot frozen puppet.fbx --shot 0.6 frozen.ppm
  shoot inside-out だるま.mqo --shot 0 inside-out.ppm
END

for name in puppet-early puppet-late daruma-still flag-late; do
  "$PYTHON_TOOLS/python" "$compare" agree $name.png $name.ppm
done
"$PYTHON_TOOLS/python" "$compare" differ flag-late.png scrolled.ppm
"$PYTHON_TOOLS/python" "$compare" differ puppet-late.png mirrored.ppm
"$PYTHON_TOOLS/python" "$compare" differ puppet-late.png frozen.ppm
"$PYTHON_TOOLS/python" "$compare" differ daruma-still.png inside-out.ppm
