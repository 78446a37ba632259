#!/usr/bin/env bash
# Claude Code, Codex and Gemini CLI use the demo. Their model is a mock, and they have no network.
set -euo pipefail

command -v ip >/dev/null || apt-get install --yes --quiet --no-install-recommends iproute2
npm install --prefix "$CI_TMP/hosts" --no-audit --no-fund --loglevel error \
  @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.4 @google/gemini-cli@0.72.0

export PATH=$CI_TMP/hosts/node_modules/.bin:$PATH
unshare --net sh -c 'ip link set lo up && exec "$@"' - \
  python -B crates/plaintool-cli/tests/hosts/hosts.py "$PWD/target/debug/plaintool"
