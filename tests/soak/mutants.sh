#!/bin/bash
# Shows that the soak's auditor can fail: breaks a scratch copy of the product in three ways, and expects the
# short soak to name each. Arguments go to the soak.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r CMakeLists.txt CMakePresets.json app models packaging resources tests ui "$scratch"
project=$PWD
cd "$scratch"
mutated=()
status=0

# mutate FILE OLD NEW
mutate() {
    local text
    text=$(<"$1")
    if [[ $text != *"$2"* ]]; then
        echo "$1 no longer holds: $2" >&2
        exit 2
    fi
    printf '%s\n' "${text/"$2"/"$3"}" >"$1"
    mutated+=("$1")
}

# build NAME: keeps the mutated program under that name, and undoes the mutations.
build() {
    local file
    cmake --build --preset debug --target chargeonce-soak >build.log || {
        tail -30 build.log >&2
        exit 2
    }
    cp build/debug/bin/chargeonce-cli "$1"
    for file in "${mutated[@]}"; do cp "$project/$file" "$file"; done
    mutated=()
    echo "Built $1"
}

# expect NAME BREACH [SOAK ARGUMENTS]
expect() {
    build/debug/bin/chargeonce-soak --program "$scratch/$1" --events 3600 --kills 10 --restarts 1 "${@:3}" \
        >soak.log || true
    if grep -q "^$2" soak.log; then
        echo "Caught $1. $(grep "^$2" soak.log)"
        sed -n 's/^Failed\. The logs are in //p' soak.log | xargs -r rm -rf
    else
        echo "MISSED $1:"
        cat soak.log
        status=1
    fi
}

cmake --preset debug --log-level=WARNING >/dev/null

# The UPDATE names the status that it expects, which is a lock too.
mutate models/shop/shop.cpp '== Dialect::Sqlite ? "" : lock' '!= Dialect::MySql ? "" : lock'
mutate models/fulfillment/shop_writer.cpp 'AND %4 = %5"' 'AND (%4 = %5 OR true)"'
build removed-lock

mutate app/gateway/webhook_desk.cpp 'answer(*waiting[index], answers[index]);' ''
mutate app/gateway/webhook_desk.cpp 'm_calls.push_back(&call);' \
    'm_calls.push_back(&call); m_loop.post([this, &call] { answer(call, {200}); });'
build early-acknowledgement

mutate models/keys/key_passage.cpp 'return policy.rerunAfter &&' \
    'return isSameRequest(held, mine); return policy.rerunAfter &&'
build rerun-pending-key

expect removed-lock "Order fulfilled twice" "$@"
expect early-acknowledgement "Acknowledged event lost" "$@"
expect rerun-pending-key "Key run twice" "$@"
exit "$status"
