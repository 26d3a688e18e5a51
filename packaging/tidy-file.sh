#!/bin/bash
# For lint.sh: tidy-file.sh DATABASE FILE, from the project's root.
# clang-tidy is slow, so a file that has passed with the same content, headers and settings is skipped.
set -euo pipefail
shopt -s inherit_errexit
database=$1 file=$2

# The file and every header of ours that it reaches.
inputs=$file before=
while [[ $inputs != "$before" ]]; do
    before=$inputs
    included=$(xargs sed -n 's/^#include "\(.*\.h\)".*/\1/p' <<<"$before")
    inputs=$(printf '%s\n' "$before" "$included" | LC_ALL=C sort -u)
done

stamps=${XDG_CACHE_HOME:-$HOME/.cache}/chargeonce-lint
stamp=$stamps/$({
    dpkg-query -W clang-tidy-22 qt6-base-dev
    xargs sha256sum .clang-tidy <<<"$inputs"
} | sha256sum | cut -c1-64)
[[ ! -e $stamp ]] || exit 0

echo "clang-tidy $file"
# GCC judges compiler warnings; clang does not know all of its options.
if ! report=$(clang-tidy-22 -p "$database" --quiet --extra-arg=-w "$file" 2>&1); then
    echo "$report"
    exit 1
fi
mkdir -p "$stamps"
touch "$stamp"
