#!/bin/bash
# Draws every image in docs/images from the demo, on a virtual screen.
# The argument is a folder that holds both programs; without it, the release build is made and used.
set -euo pipefail
programs=${1:+$(realpath "$1")}
cd "$(dirname "$0")/.."

if [[ -z ${CHARGEONCE_ON_VIRTUAL_SCREEN:-} ]]; then
    packaging/install-packages.sh build screenshots
    if [[ -z $programs ]]; then
        cmake --preset release --log-level=WARNING
        cmake --build --preset release --target chargeonce chargeonce-cli
    fi
    CHARGEONCE_ON_VIRTUAL_SCREEN=1 exec xvfb-run --auto-servernum --server-args='-screen 0 1366x768x24 -noreset' \
        packaging/screenshots.sh "${programs:-build/release/bin}"
fi

scratch=$(mktemp -d)
stop_programs() {
    jobs -pr | xargs -r kill
    wait
}
trap 'stop_programs; rm -rf "$scratch"' EXIT
# Nothing of the desktop's reaches a picture: no saved layout, theme, keyring or notification.
export XDG_CONFIG_HOME=$scratch XDG_DATA_HOME=$scratch XDG_CACHE_HOME=$scratch XDG_RUNTIME_DIR=$scratch
export QT_QPA_PLATFORM=xcb QT_SCALE_FACTOR=1 DBUS_SESSION_BUS_ADDRESS=disabled:
unset QT_QPA_PLATFORMTHEME XDG_CURRENT_DESKTOP

# Starts the console with the other arguments, and waits for a window with the first in its title.
open_console() {
    "$programs/chargeonce" "${@:2}" &
    timeout 120 xdotool search --sync --onlyvisible --name "$1" windowmove 0 0 windowfocus --sync
    settle
}

# Waits until the screen has stood still for the given seconds (2), or for a minute if its clocks keep it moving.
settle() {
    local before='' now still=0
    for _ in {1..60}; do
        sleep 1
        now=$(import -window root -depth 8 rgb:- | cksum)
        if [[ $now == "$before" ]]; then still=$((still + 1)); else still=0; fi
        ((still < ${1:-2})) || return 0
        before=$now
    done
}

press() {
    xdotool key "$@"
    settle 1
}

shoot() {
    import -window root +dither -colors 255 -strip "PNG8:docs/images/$1.png"
    echo "docs/images/$1.png"
}

xdotool mousemove 0 767
open_console 'Demo shop' --demo
press ctrl+2
shoot alerts
press ctrl+6
shoot recovery
press ctrl+9
shoot reconcile
xdotool key ctrl+k type twice@example.com
press Return
shoot lookup
xdotool key ctrl+7
sleep 3 # Its list moves every second, and so never settles.
shoot keys
stop_programs

# The demo's database, connected with "I have no key", so that a stray keystroke cannot reach Paystack.
"$programs/chargeonce-cli" demo --json >"$scratch/demo.json" &
for _ in {1..120}; do
    [[ -s $scratch/demo.json ]] || sleep 1
done
shop=$(dirname "$(jq -er .profile "$scratch/demo.json")")/shop.db
open_console '^ChargeOnce$'
press Tab space
xdotool type "sqlite://$shop"
press Tab Tab Tab Tab Tab Tab space
for _ in Tables Check; do
    xdotool mousemove 1297 740 click 1 mousemove 0 767
    settle
done
xdotool mousemove 990 220 click 1 mousemove 0 767 sleep 1 # The amounts' unit.
press Home Return
shoot connect
