# shellcheck shell=bash
# Gives the CAD server's tests one cache for the compiled kernel.

export PLAINTOOL_CAD_CACHE="$CI_TMP/cad-kernel"

# The native OpenCASCADE that reads the exported STEP files links against the libraries, and
# Poppler reads the exported drawing.
apt-get install --yes --quiet --no-install-recommends libgl1 libx11-6 libexpat1 poppler-utils
