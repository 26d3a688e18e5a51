#!/bin/bash
# Installs what is missing, builds, and runs the tests against throwaway servers on loopback.
# Arguments go to ctest, as in `packaging/test.sh -R storage`. PRESET=sanitizers picks that build.
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${PRESET:-debug}

packaging/install-packages.sh build test
cmake --preset "$preset" --log-level=WARNING
cmake --build --preset "$preset"
packaging/with-servers.sh ctest --preset "$preset" --parallel "$(nproc)" "$@"
