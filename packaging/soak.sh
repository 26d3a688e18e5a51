#!/bin/bash
# Soaks the release build: 1M events through two gateways, with 100 kills. --help lists the options.
set -euo pipefail
cd "$(dirname "$0")/.."

packaging/install-packages.sh build test
cmake --preset release -DBUILD_TESTING=ON --log-level=WARNING
cmake --build --preset release --target chargeonce-soak
exec build/release/bin/chargeonce-soak "$@"
