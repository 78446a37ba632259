#!/usr/bin/env bash
# Lints and type-checks every script in the repository that is not Rust.
set -euo pipefail

mapfile -t shell < <(git ls-files '*.sh' .ci/run)
shellcheck --external-sources "${shell[@]}"

ruff check --no-cache
ruff format --no-cache --check --exclude '*.md'
# One folder at a time, since scripts in different folders share names. Tests need no annotations.
git ls-files '*.py' | xargs dirname | sort --unique | while read -r folder; do
  relaxed=()
  if [[ /$folder/ == */tests/* ]]; then
    relaxed=(--allow-untyped-defs --allow-incomplete-defs --allow-untyped-calls)
  fi
  mypy --strict "${relaxed[@]}" --cache-dir "$CI_TMP/mypy" "$folder"/*.py
done

mapfile -t typescript < <(git ls-files '*.ts' '*.mts' '*.js' '*.mjs')
oxlint --deny-warnings "${typescript[@]}"
tsc --noEmit --strict --allowJs --checkJs --skipLibCheck --erasableSyntaxOnly \
  --allowImportingTsExtensions --module nodenext --target es2024 --types node "${typescript[@]}"
