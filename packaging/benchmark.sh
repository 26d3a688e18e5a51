#!/bin/bash
# Times the release build on a generated PostgreSQL shop. The argument is its number of orders (1000000),
# or "gateway" to time the gateway beside its peers.
set -euo pipefail
cd "$(dirname "$0")/.."

packaging/install-packages.sh build test
cmake --preset release -DBUILD_TESTING=ON --log-level=WARNING
if [[ ${1:-} == gateway ]]; then
    exec packaging/benchmark-gateway.sh "${@:2}"
fi
cmake --build --preset release --target chargeonce-benchmark
QT_QPA_PLATFORM=offscreen packaging/with-servers.sh build/release/bin/chargeonce-benchmark "$@"
