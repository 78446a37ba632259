# shellcheck shell=bash
# Installs the proxy and the store that the test of two replicas starts on loopback.

if ! command -v nginx >/dev/null || ! command -v redis-server >/dev/null; then
  DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet --no-install-recommends \
    nginx-light redis-server
fi
