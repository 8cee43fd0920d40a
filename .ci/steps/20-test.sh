# The README's test command, with none of the things that it must not need.
source "$(dirname "$0")/../lib.sh"
env -u KUGUTSU_MODELS -u DISPLAY -u WAYLAND_DISPLAY cargo test
