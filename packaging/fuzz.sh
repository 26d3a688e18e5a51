#!/bin/bash
# Fuzzes the parsers with libFuzzer: packaging/fuzz.sh [SECONDS [NAME...]], by default 40 s for each.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-40}
names=("${@:2}")
((${#names[@]} > 0)) || mapfile -t names < <(ls tests/fuzz/seeds)

packaging/install-packages.sh build test fuzz
cmake --preset fuzz --log-level=WARNING
cmake --build --preset fuzz

status=0
for name in "${names[@]}"; do
    folder=build/fuzz/runs/$name
    mkdir -p "$folder/corpus"
    if nice "build/fuzz/bin/${name}_fuzzer" -max_total_time="$seconds" -timeout=10 -max_len=1024 \
        -artifact_prefix="$folder/" "$folder/corpus" "tests/fuzz/seeds/$name" &>"$folder/log"; then
        echo "$name: $(tail -1 "$folder/log")"
    else
        echo "$name failed; see $folder/log"
        grep -aE 'property at|ERROR|runtime error|Test unit written' "$folder/log" || true
        status=1
    fi
done
exit "$status"
