#!/usr/bin/env bash
# e2e.sh PACKAGE... [GO TEST FLAG...] runs tests on the throwaway cluster. A cluster that it had to
# start is removed afterwards, unless KEEP_CLUSTER is set. MORE_IMAGE names one more image to load.
set -euo pipefail
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"
cd "$ROOT"

need go chrome
if [[ -z ${KEEP_CLUSTER:-} ]] && ! hack/cluster.sh is-up; then
  trap 'hack/cluster.sh down' EXIT
  trap 'exit 130' INT TERM
fi

# timed NAME CMD...
timed() {
  local started=$SECONDS
  "${@:2}"
  say "$1 took $((SECONDS - started)) s"
}

# Starting a cluster leaves a core free. This also fetches the modules: beside the cluster there
# may be no way out.
compile() { quietly go build ./cmd/manager ./cmd/runner && quietly go test -tags e2e -c -o /dev/null ./test/e2e ./test/lifecycle ./test/chaos; }
timed compiling compile &
compiling=$!
timed "the cluster" hack/cluster.sh up
wait $compiling

# The runner comes first, so that Chrome is installed while the programs are linked.
timed "the images" hack/cluster.sh load seaweedfs runner manager ${MORE_IMAGE:+"$MORE_IMAGE"}
timed "the chart" hack/install.sh
# One package at a time, since lifecycle and chaos kill what the others need.
timed "the tests" hack/cluster.sh exec go test -tags e2e -count 1 -timeout 30m -p 1 -parallel 8 -v "$@"
