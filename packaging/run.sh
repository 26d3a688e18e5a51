#!/bin/bash
# Installs what is missing, builds, and opens the console: on the demo, or with the arguments given.
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")

"$root/packaging/install-packages.sh" build
(cd "$root" && cmake --preset release --log-level=WARNING && cmake --build --preset release)

if [[ -z ${DISPLAY-}${WAYLAND_DISPLAY-}${QT_QPA_PLATFORM-} ]]; then
    echo "ChargeOnce is built, but there is no display to open it on. Run this from a desktop, or try" >&2
    echo "$root/build/release/bin/chargeonce-cli demo" >&2
    exit 2
fi
exec "$root/build/release/bin/chargeonce" "${@:---demo}"
