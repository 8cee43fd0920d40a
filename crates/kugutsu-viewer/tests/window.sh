#!/usr/bin/env bash
# Opens real windows on the current X display. The argument is a scratch folder that holds `kugutsu` and `play`.
set -euo pipefail
work=$1
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT

eventually() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "never came true: $*" >&2 && exit 1; }
    sleep 0.3
  done
}

find_window() { window=$(xdotool search --onlyvisible --name "$1"); }

look() { import -silent -window "$window" "$@"; }

# The puppet is the only thing in the window that is much redder than it is blue.
shows_puppet() {
  look "$work/now.png"
  [ "$(convert "$work/now.png" -sample 25% -fx 'r > b + 0.2' -format '%[fx:mean > 0.005]' info:)" = 1 ]
}

moves() { [ "$(look -format '%#' info:)" != "$(sleep 0.5 && look -format '%#' info:)" ]; }

ticks() { awk '{ print $14 + $15 }' "/proc/$program/stat"; }
is_idle() { [ "$(ticks)" = "$(sleep 2 && ticks)" ]; }

"$work/kugutsu" view assets/puppet.fbx &
program=$!
eventually find_window 'puppet.fbx - Kugutsu'
eventually shows_puppet
eventually moves
xdotool windowfocus --sync "$window" key space
eventually is_idle
xdotool key ctrl+q
wait $program

"$work/play" &
eventually find_window 'Kugutsu example'
eventually shows_puppet
eventually moves
