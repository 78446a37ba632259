# shellcheck shell=bash
# Unpacks the data of SolidWorks' type libraries from the swcomapi package, which is never run.

"$CI_TMP/venv/bin/pip" install --quiet --disable-pip-version-check --no-deps --no-compile --upgrade \
  --only-binary :all: --target "$CI_TMP/swcomapi" swcomapi==0.2.0
export SOLIDWORKS_TYPE_LIBRARY=$CI_TMP/swcomapi/api_index.json
gunzip --stdout "$CI_TMP/swcomapi/swcomapi/generated/api_index.json.gz" >"$SOLIDWORKS_TYPE_LIBRARY"
