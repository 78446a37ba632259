#!/usr/bin/env bash
# Holds the CAD server to the strict profile, with the tests' record as evidence that each stable
# tool was really called, and keeps its generated pages current.
set -euo pipefail

server=(target/debug/plaintool-cad --workspace "$(mktemp -d -p "$CI_TMP")")
target/debug/plaintool check --profile strict --evidence "$PLAINTOOL_EVIDENCE" -- "${server[@]}"
PATH="$PWD/target/debug:$PATH" plaintool docs --out docs/cad/generated --check -- plaintool-cad
