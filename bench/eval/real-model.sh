#!/usr/bin/env bash
# Runs the demo's cases and a sample of BFCL on a model of your own. It needs jq.
# usage: real-model.sh BASE_URL MODEL [FOLDER_WITH_BFCL]
set -euo pipefail
cd "$(dirname "$0")/../.."
data=${3:-../shared/eval}

# PLAINTOOL may name a binary that is built already.
[ -n "${PLAINTOOL:-}" ] || cargo build --release --package plaintool-cli
plaintool=${PLAINTOOL:-target/release/plaintool}
out=target/bench-eval
mkdir -p "$out"
options=(--base-url "$1" --temperature 0 --max-tokens 160 --concurrency 1 --cache "$out/replies" --max-errors 5)

"$plaintool" list demo --format json | jq '.tools[].description |= split(". ")[0] + "."' >"$out/one-line.json"
# Status 1 would only say that the one-line descriptions did better.
"$plaintool" eval demo --against "$out/one-line.json" --model "openai/$2" "${options[@]}" \
  --report "$out/demo.html" || [ $? = 1 ]

for provider in openai anthropic; do
  "$plaintool" eval "$data/bfcl.tools.json" --cases "$data/bfcl.cases.jsonl" --sample 100 \
    --model "$provider/$2" "${options[@]}" --report "$out/bfcl-$provider.html" | tail -n 6
done
