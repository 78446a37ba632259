#!/usr/bin/env bash
# Measures plaintool-cad beside build123d-mcp, how its costs grow with the tree, and its start.
set -euo pipefail
cd "$(dirname "$0")/../.."

# PLAINTOOL_CAD names, by its absolute path, an executable that is already built.
if [ -z "${PLAINTOOL_CAD:-}" ]; then
  cargo build --release --package plaintool-cad
  PLAINTOOL_CAD=$PWD/target/release/plaintool-cad
fi
"$PLAINTOOL_CAD" prepare
peer=$PWD/target/bench-cad
if [ ! -x "$peer/bin/build123d-mcp" ]; then
  python3 -m venv "$peer"
  "$peer/bin/pip" install --quiet build123d-mcp==0.3.91 build123d==0.13.0
fi
python3 bench/cad/bench.py "$PLAINTOOL_CAD" "$peer/bin/build123d-mcp" "$@"
