#!/usr/bin/env bash
# Holds the dependencies' licences, versions and sources to deny.toml, and finds unused ones.
set -euo pipefail

tools=$CI_TMP/dependency-tools
if [ ! -x "$tools/bin/cargo-deny" ]; then
  micromamba create --quiet --yes --prefix "$tools" --channel conda-forge cargo-deny=0.19.0 cargo-machete=0.9.1
fi
"$tools/bin/cargo-deny" --locked check licenses bans sources
"$tools/bin/cargo-machete" crates
