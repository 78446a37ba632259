#!/usr/bin/env bash
# The official TypeScript and Python clients use the tickets example, in both protocol eras.
set -euo pipefail

cargo build --quiet --example tickets
tickets=$PWD/target/debug/examples/tickets
node crates/plaintool/tests/clients/tickets.mts "$tickets"
python crates/plaintool/tests/clients/tickets.py "$tickets"

cargo build --quiet --example orders
node crates/plaintool/tests/clients/tasks.mts "$PWD/target/debug/examples/orders"
