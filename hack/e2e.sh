#!/usr/bin/env bash
# e2e.sh [GO TEST FLAG...] runs test/e2e on the throwaway cluster. A cluster that it had to start
# is removed afterwards, unless KEEP_CLUSTER is set.
set -euo pipefail
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"
cd "$ROOT"

need go
if [[ -z ${KEEP_CLUSTER:-} ]] && ! hack/cluster.sh is-up; then
  trap 'hack/cluster.sh down' EXIT
  trap 'exit 130' INT TERM
fi

# This fetches the modules: beside the cluster there may be no way out.
quietly go list -deps -test -tags e2e ./test/e2e
hack/cluster.sh up
hack/cluster.sh load seaweedfs manager runner
hack/install.sh
hack/cluster.sh exec go test -tags e2e -count 1 -timeout 15m -parallel 4 -v "$@" ./test/e2e
