#!/usr/bin/env bash
# Measures what `plaintool eval` itself costs. Its argument is a folder with the BFCL and ToolE files.
set -euo pipefail
cd "$(dirname "$0")/../.."

# PLAINTOOL may name a binary that is built already.
[ -n "${PLAINTOOL:-}" ] || cargo build --release --package plaintool-cli
plaintool=${PLAINTOOL:-target/release/plaintool}
python3 bench/eval/bench.py "$plaintool" "${1:-../shared/eval}"
