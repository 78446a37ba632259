#!/usr/bin/env bash
# Times every command and built-in tool. Run it as root, on Debian; --help lists its options.
# It builds the binaries unless it is given the path of one.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")

clean_up=:
on_exit() { clean_up="$1; $clean_up"; }
trap 'eval "$clean_up"' EXIT

if [[ " $* " != *" --plaintool"* && " $* " != *" --cad"* && " $* " != *" --help "* ]]; then
  (cd "$root" && cargo build --release --package plaintool-cli --package plaintool-cad)
fi
# shellcheck source=.ci/setup/postgres.sh
source "$root/.ci/setup/postgres.sh"

python3 -B "$root/bench/wide/bench.py" "$@"
