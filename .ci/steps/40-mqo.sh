#!/usr/bin/env bash
# Every real Metasequoia document loads, except the one that must be refused, and two agree with their exports.
source "$(dirname "$0")/../lib.sh"
need_program

status=0
report=$("$KUGUTSU" check "$KUGUTSU_MODELS/mqo" 2>&1) || status=$?
errors=$(grep '^error:' <<<"$report" || true)
tail -n 1 <<<"$report"
if [[ $status != 1 || $errors == *$'\n'* || $errors != *trialnoise.mqo*TrialNoise* ]]; then
  printf 'expected only the TrialNoise document to fail, but the status was %s with:\n%s\n' "$status" "$errors" >&2
  exit 1
fi

cargo test --quiet -p kugutsu-mqo --test mqo -- --ignored
