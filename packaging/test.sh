#!/bin/bash
# Installs what is missing, builds, and runs the tests against throwaway servers on loopback.
# Arguments go to ctest, as in `packaging/test.sh -R storage`. PRESET=sanitizers picks that build.
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${PRESET:-debug}

packaging/install-packages.sh build test
cmake --preset "$preset" --log-level=WARNING
cmake --build --preset "$preset"

# Not under TMPDIR: when root runs this, the servers' own user has to reach the folder.
servers=$(mktemp -d -p /tmp chargeonce.XXXXXX)
trap 'packaging/servers.sh stop "$servers" && rmdir "$servers"' EXIT
packaging/servers.sh start "$servers"
# shellcheck source=/dev/null
source "$servers/env"

ctest --preset "$preset" --parallel "$(nproc)" "$@"
