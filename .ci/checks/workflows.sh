#!/usr/bin/env bash
# Lints the GitHub workflows, which cannot run outside GitHub.
set -euo pipefail

if [ ! -x "$CI_TMP/actionlint/bin/actionlint" ]; then
  micromamba create --quiet --yes --prefix "$CI_TMP/actionlint" --channel conda-forge --no-deps actionlint=1.7.12
fi
"$CI_TMP/actionlint/bin/actionlint" .github/workflows/*.yml
