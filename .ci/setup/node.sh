# shellcheck shell=bash
# Puts Node 22, which runs TypeScript as it is, and the packages of .ci/package.json on the PATH.

if [ ! -x "$CI_TMP/node/bin/node" ]; then
  micromamba create --quiet --yes --prefix "$CI_TMP/node" --channel conda-forge nodejs=22.22.3
fi
export PATH="$CI_TMP/npm/node_modules/.bin:$CI_TMP/node/bin:$PATH"

mkdir -p "$CI_TMP/npm"
cp .ci/package.json "$CI_TMP/npm/"
npm install --prefix "$CI_TMP/npm" --no-audit --no-fund --ignore-scripts --loglevel error
# Node looks for packages in the folders above a script.
ln -sfn "$CI_TMP/npm/node_modules" node_modules
