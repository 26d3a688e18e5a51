#!/bin/bash
# Installs whatever is missing from the named lists: packaging/install-packages.sh build [test] [lint]
set -euo pipefail
cd "$(dirname "$0")"

readonly service_policy=/usr/sbin/policy-rc.d

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

if ! command -v apt-get >/dev/null; then
    echo "This script needs Debian 12. Elsewhere, install what packaging/*-packages.txt list and use CMake." >&2
    exit 2
fi

missing=()
for list in "$@"; do
    while read -r package; do
        [[ $package == '#'* ]] || is_installed "$package" || missing+=("$package")
    done <"$list-packages.txt"
done
((${#missing[@]} > 0)) || exit 0

echo "Installing with apt-get: ${missing[*]}"
if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "That needs root or sudo. Have an administrator install them, then run this again." >&2
    exit 2
fi

# Debian starts a server as soon as it is installed. The tests start their own, so this one stays off.
services=()
for package in "${missing[@]}"; do
    case $package in postgresql | pgbouncer | redis-server)
        is_installed "$package-common" || services+=("$package")
        ;;
    esac
done
if ((${#services[@]} > 0)) && [[ ! -e $service_policy ]]; then
    trap 'as_root rm -f "$service_policy"' EXIT
    as_root install -m 755 /dev/null "$service_policy"
    as_root tee "$service_policy" >/dev/null <<<$'#!/bin/sh\nexit 101'
fi

as_root apt-get update -qq
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
if ((${#services[@]} > 0)) && [[ -d /run/systemd/system ]]; then
    as_root systemctl disable --quiet "${services[@]}"
fi
