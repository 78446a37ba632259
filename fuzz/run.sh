#!/usr/bin/env bash
# Fuzzes each of the library's parsers with libFuzzer, on stable Rust. It needs a C++ compiler.
# usage: fuzz/run.sh [SECONDS_EACH] [TARGET…]
set -euo pipefail
cd "$(dirname "$0")"

seconds=${1:-60}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || targets=(framing repair cursors tokens descriptions)

# Naming the target keeps the instrumentation out of build scripts and macros.
host=$(rustc --print host-tuple)
RUSTFLAGS="-C passes=sancov-module -C llvm-args=-sanitizer-coverage-level=3 \
  -C llvm-args=-sanitizer-coverage-inline-8bit-counters -C llvm-args=-sanitizer-coverage-pc-table \
  -C llvm-args=-sanitizer-coverage-trace-compares" \
  cargo build --release --target "$host" --target-dir target

for target in "${targets[@]}"; do
  mkdir -p "target/corpus/$target"
  echo "== $target"
  "target/$host/release/$target" "target/corpus/$target" -dict=words.dict -max_len=600 -timeout=10 \
    -max_total_time="$seconds" -artifact_prefix="target/$target-" -verbosity=0 -print_final_stats=1
done
