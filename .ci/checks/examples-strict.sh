#!/usr/bin/env bash
# Holds the examples to the strict profile, and each stable tool of tickets and weather to a live test.
set -euo pipefail

for example in tickets weather; do
  cargo build --quiet --example "$example"
  target/debug/plaintool check --profile strict --evidence "$PLAINTOOL_EVIDENCE" -- "target/debug/examples/$example"
done

# Only a user with every role sees all of the tracker's tools.
cargo build --quiet --example tracker
# shellcheck disable=SC2016
python crates/plaintool/tests/clients/with_tracker.py target/debug/examples/tracker \
  sh -c 'target/debug/plaintool check --profile strict "$TRACKER_URL" -H "Authorization: Bearer $TOKEN_root" >&2'
