#!/bin/bash
# Times the release gateway beside the Node peers. The argument is the start of the cases' names, such as "keys".
# Run it as `packaging/benchmark.sh gateway`, which configures the build.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake --build --preset release --target chargeonce-gateway-benchmark

peers=$(realpath -m "${CHARGEONCE_PEERS:-../shared/peers}")
unset CHARGEONCE_PEERS
has_modules() { (cd "$peers" && node -e 'Object.keys(require("./package.json").dependencies).forEach((name) => require(name))') 2>/dev/null; }
install_modules() {
    local cache=${XDG_CACHE_HOME:-$HOME/.cache}/chargeonce-peers
    export NODE_PATH=$cache/node_modules
    has_modules || { mkdir -p "$cache" && cp -f "$peers/package.json" "$cache" && npm install --silent --prefix "$cache" && has_modules; }
}
if [[ ! -f $peers/package.json ]] || ! command -v node >/dev/null; then
    echo "The peers need node, and their scripts in $peers."
elif has_modules || install_modules; then
    export CHARGEONCE_PEERS=$peers
else
    echo "The peers' modules could not be installed. Set NODE_PATH to a folder that has them."
fi
POSTGRES_FSYNC=on packaging/with-servers.sh build/release/bin/chargeonce-gateway-benchmark "$@"
