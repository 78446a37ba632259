#!/usr/bin/env bash
# Every crate can be packaged, and its rustdoc is whole.
set -euo pipefail

cargo package --quiet --locked --workspace --exclude plaintool-windows-tests --no-verify --allow-dirty
RUSTDOCFLAGS="-D warnings" cargo doc --quiet --locked --workspace --lib --no-deps --features plaintool/oauth,plaintool/redis
