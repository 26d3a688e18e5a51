#!/bin/bash
# Runs a command with throwaway database servers on loopback, and stops them afterwards.
set -euo pipefail
control=$(dirname "$0")/servers.sh

# libpq would take a password or a host from these, in place of what a test gives it.
unset "${!PG@}"

# Not under TMPDIR: when root runs this, the servers' own user has to reach the folder.
servers=$(mktemp -d -p /tmp chargeonce.XXXXXX)
trap '"$control" stop "$servers" && rmdir "$servers"' EXIT
"$control" start "$servers"
# shellcheck source=/dev/null
source "$servers/env"
"$@"
