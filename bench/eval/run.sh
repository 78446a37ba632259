#!/usr/bin/env bash
# Measures what `plaintool eval` itself costs. Its argument is a folder with the BFCL and ToolE files.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo build --release --package plaintool-cli
python3 bench/eval/bench.py target/release/plaintool "${1:-../shared/eval}"
