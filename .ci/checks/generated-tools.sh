#!/usr/bin/env bash
# Holds the tools that plaintool itself generates to the strict profile, and each stable one to a live test.
set -euo pipefail

plaintool=$PWD/target/debug/plaintool
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

python3 -c 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.stdin.read())' \
  "$folder/shop.db" <crates/plaintool-sources/demo/shop.sql
mkdir "$folder/notes"
"$plaintool" init "$folder/shop.db" --out "$folder/plaintool.toml"

for target in demo "$folder/shop.db" "$folder/notes" "$folder/plaintool.toml"; do
  "$plaintool" check "$target" --profile strict --evidence "$PLAINTOOL_EVIDENCE"
done
