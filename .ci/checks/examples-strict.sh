#!/usr/bin/env bash
# Holds the tickets and weather examples to the strict profile, and each of their stable tools to a live test.
set -euo pipefail

for example in tickets weather; do
  cargo build --quiet --example "$example"
  target/debug/plaintool check --profile strict --evidence "$PLAINTOOL_EVIDENCE" -- "target/debug/examples/$example"
done
