#!/usr/bin/env bash
# A throwaway one-node Kubernetes cluster with a real kubelet.
#
#   cluster.sh up               start it, unless it is up
#   cluster.sh down             remove it, with all that it holds
#   cluster.sh build IMAGE...   build manager, runner, portal, playwright or seaweedfs, as localhost/rote-IMAGE:dev
#   cluster.sh load IMAGE...    build them, and hand them to the node
#   cluster.sh kill ID          send SIGKILL to the container with that ID
#   cluster.sh exec CMD...      run CMD with kubectl and helm pointed at it; pods reach the
#                               servers that CMD starts at the address in $ROTE_CLUSTER_HOST
#
# It is kind where a Docker engine runs. Elsewhere it is Kubernetes' own programs in a network
# namespace with no route out, which needs root on Debian. ROTE_CLUSTER=kind|netns chooses.
# Your own kubeconfig is never read or written.
set -euo pipefail
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"

if [[ -z ${ROTE_CLUSTER:-} ]]; then
  ROTE_CLUSTER=netns
  if [[ ! -e /run/netns/rote ]] && docker info >/dev/null 2>&1; then ROTE_CLUSTER=kind; fi
fi
export ROTE_CLUSTER

# stage_portal FOLDER writes the build context of the portal's image.
stage_portal() {
  need go
  GOOS=linux go -C "$ROOT" build -ldflags '-s -w' -o "$1/rote" ./cmd/rote
}

# stage_playwright FOLDER writes the build context of the benchmark's image, all but Node.js.
stage_playwright() {
  mkdir -p "$1/bench/node_modules"
  cp -R "$ROOT/node_modules/playwright-core" "$1/bench/node_modules"
  cp "$ROOT/test/bench/playwright.mjs" "$1/bench"
}

case $ROTE_CLUSTER in
  kind)
    # shellcheck source=hack/cluster/kind.sh
    source "$ROOT/hack/cluster/kind.sh"
    ;;
  netns)
    # shellcheck source=hack/cluster/netns.sh
    source "$ROOT/hack/cluster/netns.sh"
    # shellcheck source=hack/cluster/buildah.sh
    source "$ROOT/hack/cluster/buildah.sh"
    ;;
  *) die "ROTE_CLUSTER is $ROTE_CLUSTER; use kind or netns" ;;
esac

require_up() { is_up || die "the cluster is not up. Start it with: hack/cluster.sh up"; }

CONTEXT=
trap 'rm -rf "$CONTEXT"' EXIT

build() {
  local image
  CONTEXT=${CONTEXT:-$(mktemp -d)}
  for image; do
    say "building localhost/rote-$image:dev"
    build_image "$image"
  done
}

# load hands each image to the node while the next is built.
load() {
  local image loading=
  for image; do
    build "$image"
    [[ -z $loading ]] || wait "$loading"
    load_image "$image" &
    loading=$!
  done
  [[ -z $loading ]] || wait "$loading"
}

command=${1:-}
shift || true
case $command in
  up) is_up || cluster_up ;;
  down) cluster_down ;;
  is-up) is_up ;;
  build) build "$@" ;;
  load)
    require_up
    load "$@"
    ;;
  kill)
    require_up
    ctr_ tasks kill --signal SIGKILL "${1:?give the ID of a container}"
    ;;
  exec)
    require_up
    need kubectl helm
    cluster_exec "$@"
    ;;
  *)
    sed -n '2,14s/^# \{0,1\}//p' "$0" >&2
    exit 2
    ;;
esac
