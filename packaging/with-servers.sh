#!/bin/bash
# Runs a command with throwaway database servers on loopback, and stops them afterwards.
set -euo pipefail
control=$(dirname "$0")/servers.sh

# Not under TMPDIR: when root runs this, the servers' own user has to reach the folder.
servers=$(mktemp -d -p /tmp chargeonce.XXXXXX)
trap '"$control" stop "$servers" && rmdir "$servers"' EXIT
"$control" start "$servers"
# shellcheck source=/dev/null
source "$servers/env"
"$@"
