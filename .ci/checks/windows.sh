#!/usr/bin/env bash
# Builds the COM layer and the stdio server for Windows, and runs their tests under Wine.
set -euo pipefail

if ! hash wine x86_64-w64-mingw32-gcc 2>/dev/null; then
  apt-get install --yes --quiet --no-install-recommends wine wine64 gcc-mingw-w64-x86-64-win32 >/dev/null
fi

scratch=$CI_TMP/wine
mkdir -p "$scratch"
trap 'WINEPREFIX=$scratch/wp wineserver --kill || true' EXIT

# The script builds the standard library too, so nothing of the host's build can be reused.
export CARGO_TARGET_DIR=$scratch/target CARGO_BUILD_BUILD_DIR=$scratch/target
export CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0
../shared/cad/wine/test-under-wine.sh "$scratch" --tests \
  --package plaintool-com --package plaintool-windows-tests
