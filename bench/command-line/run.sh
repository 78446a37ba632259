#!/usr/bin/env bash
# Measures `plaintool list` and `call` beside the MCP Inspector's and FastMCP's command lines. It needs Node 22.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo build --release --package plaintool-cli
peers=target/bench-command-line
if [ ! -x "$peers/node_modules/.bin/mcp-inspector" ]; then
  npm install --prefix "$peers" --no-audit --no-fund --ignore-scripts @modelcontextprotocol/inspector@2.19.0
fi
if [ ! -x "$peers/venv/bin/fastmcp" ]; then
  python3 -m venv "$peers/venv"
  "$peers/venv/bin/pip" install --quiet fastmcp==4.2.12
fi
PATH="$PWD/target/release:$PWD/$peers/venv/bin:$PWD/$peers/node_modules/.bin:$PATH" python3 bench/command-line/bench.py
