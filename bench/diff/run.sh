#!/usr/bin/env bash
# Measures `plaintool diff` beside mcp-contract and mcp-diff. Its argument is a folder of saved tool lists.
set -euo pipefail
cd "$(dirname "$0")/../.."

# PLAINTOOL may name a binary that is built already.
[ -n "${PLAINTOOL:-}" ] || cargo build --release --package plaintool-cli
plaintool=${PLAINTOOL:-target/release/plaintool}
peers=target/bench-diff
if [ ! -x "$peers/bin/mcp-diff" ]; then
  python3 -m venv "$peers"
  "$peers/bin/pip" install --quiet mcp-contract==0.6.0 mcp-diff==0.1.0
fi
"$peers/bin/python" bench/diff/bench.py "$plaintool" "${1:-../shared/catalogs}"
