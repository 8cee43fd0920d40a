#!/usr/bin/env bash
# The wgpu back end, the viewer and the examples, on Mesa's software Vulkan and a virtual display.
source "$(dirname "$0")/../lib.sh"
need_packages mesa-vulkan-drivers libvulkan1 xvfb xauth xdotool imagemagick \
  libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_RUNTIME_DIR=$work WGPU_BACKEND=vulkan
unset WAYLAND_DISPLAY DISPLAY

fail() {
  echo "$*" >&2
  exit 1
}

for package in kugutsu kugutsu-cli; do
  cargo tree --quiet --package $package --edges normal,build --prefix none >"$work/tree"
  if grep -E '^(wgpu|eframe|winit) ' "$work/tree"; then fail "$package compiles the graphics stack"; fi
done

# One selection for every command, so that nothing is built twice.
selection=(--quiet --package kugutsu-wgpu --package kugutsu-viewer --package kugutsu-cli --features kugutsu-cli/viewer)
cargo build "${selection[@]}" --bins --examples --test gpu --test interface
# The program is moved away, because other steps build it without the viewer.
cp "$TARGET/debug/kugutsu" "$TARGET/debug/examples/play" "$work"
cargo test "${selection[@]}" --test gpu --test interface -- --include-ignored
cargo test "${selection[@]}" --doc

"$work/kugutsu" render assets/puppet.fbx --clip walk --time 0.2 -o "$work/cpu.png"
"$work/kugutsu" render assets/puppet.fbx --clip walk --time 0.2 -o "$work/gpu.png" --gpu
apart=$(compare -metric AE -fuzz 12% "$work/cpu.png" "$work/gpu.png" null: 2>&1 || true)
[ "$apart" -lt 500 ] || fail "render --gpu differs from render in $apart pixels"

# Expects exit status 1, and a message that matches the first argument.
refuses() {
  local status=0
  "${@:2}" 2>"$work/message" || status=$?
  [ $status = 1 ] && grep -q -e "$1" "$work/message" || fail "${*:2}: status $status, $(cat "$work/message")"
}
no_driver=(env VK_ICD_FILENAMES="$work/none.json" VK_DRIVER_FILES="$work/none.json")
refuses 'kugutsu render' "$work/kugutsu" view assets/puppet.fbx
refuses 'no graphics adapter' xvfb-run -a "${no_driver[@]}" "$work/kugutsu" view assets/puppet.fbx
refuses 'without --gpu' "${no_driver[@]}" "$work/kugutsu" render assets/puppet.fbx -o "$work/none.png" --gpu

xvfb-run -a -s '-screen 0 1280x800x24 -noreset' bash crates/kugutsu-viewer/tests/window.sh "$work"
