# shellcheck shell=bash
# Puts a Python with the packages of .ci/requirements.txt on the PATH.

if [ ! -x "$CI_TMP/venv/bin/python" ]; then
  python3 -m venv "$CI_TMP/venv"
fi
export PATH="$CI_TMP/venv/bin:$PATH"

pip install --quiet --disable-pip-version-check --requirement .ci/requirements.txt
