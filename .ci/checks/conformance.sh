#!/usr/bin/env bash
# Runs the official conformance suite's required server scenarios, for both protocol revisions,
# and those of the tasks extension.
set -euo pipefail

log=$(mktemp)
# `cargo test` has built the example.
target/debug/examples/conformance --http 0 2>"$log" &
server=$!
trap 'kill "$server"; rm -f "$log"' EXIT

until url=$(grep --only-matching --max-count=1 'http://.*/mcp' "$log"); do
  kill -0 "$server" || { cat "$log"; exit 1; }
  sleep 0.1
done

for baseline in .ci/conformance/*.yml; do
  conformance server --url "$url" --requirements "$(basename "$baseline" .yml)" \
    --expected-failures "$baseline"
done

# The requirements do not score the tasks extension, so its scenarios are run again by name.
for scenario in lifecycle capability-negotiation wire-fields request-state-removal mrtr-input \
  request-headers dispatch-and-envelope required-task-error mrtr-composition; do
  conformance server --url "$url" --scenario "tasks-$scenario"
done
