#!/usr/bin/env bash
# The official TypeScript and Python clients use the examples, in both protocol eras.
set -euo pipefail

cargo build --quiet --example tickets
tickets=$PWD/target/debug/examples/tickets
node crates/plaintool/tests/clients/tickets.mts "$tickets"
python crates/plaintool/tests/clients/tickets.py "$tickets"

cargo build --quiet --example orders
node crates/plaintool/tests/clients/tasks.mts "$PWD/target/debug/examples/orders"

cargo build --quiet --example tracker
with_tracker=(python crates/plaintool/tests/clients/with_tracker.py "$PWD/target/debug/examples/tracker")
"${with_tracker[@]}" node crates/plaintool/tests/clients/tracker.mts
"${with_tracker[@]}" python crates/plaintool/tests/clients/tracker.py
