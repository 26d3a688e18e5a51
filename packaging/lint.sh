#!/bin/bash
# Runs clang-format, shellcheck, ESLint and clang-tidy on the files given, or on the whole project.
set -euo pipefail

root=$(realpath "$(dirname "$0")/..")
files=()
for file in "$@"; do
    files+=("$(realpath -e --relative-to="$root" "$file")")
done
cd "$root"
packaging/install-packages.sh build test lint
if (($# == 0)); then
    mapfile -t files < <(find .ci app models packaging resources tests ui -type f 2>/dev/null | sort)
fi

readonly build=build/debug
readonly database=$build/lint

matching() {
    printf '%s\n' "${files[@]}" | { grep -E "$1" || true; }
}

prepare_tidy() {
    [[ -f $build/build.ninja ]] || cmake --preset debug --log-level=WARNING
    # Test suites include what moc generates.
    ninja -C "$build" --quiet build.ninja
    ninja -C "$build" -t targets all | sed -n 's/^\([a-z_]*_tests_autogen\): .*/\1/p' |
        xargs -r ninja -C "$build" --quiet
    mkdir -p "$database"
    # clang cannot read GCC's precompiled headers.
    sed -E 's/ -Winvalid-pch//; s/ -include [^ ]*cmake_pch\.hxx//' "$build/compile_commands.json" \
        >"$database/compile_commands.json"
}

status=0
matching '\.(cpp|h)$' | xargs -r clang-format-19 --dry-run --Werror || status=1
matching '\.(ba)?sh$|^\.ci/run$|^packaging/deb/p' | xargs -r shellcheck || status=1
# Debian's own Node.js knows where Debian keeps ESLint's modules; another build must be told.
matching '\.js$' | NODE_PATH=/usr/share/nodejs xargs -r eslint --format unix || status=1
if [[ -n $(matching '\.cpp$') ]]; then
    prepare_tidy
    matching '\.cpp$' | xargs -P "$(nproc)" -n 1 packaging/tidy-file.sh "$database" || status=1
fi
if ((status == 0)); then echo "Lint passed."; else echo "Lint failed." >&2; fi
exit "$status"
