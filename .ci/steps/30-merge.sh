# Real characters play the clips of other files as those files do.
source "$(dirname "$0")/../lib.sh"

cargo test --quiet --test cli --test library -- --ignored
