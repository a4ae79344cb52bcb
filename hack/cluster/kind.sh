# shellcheck shell=bash
# The throwaway cluster and its images, where a Docker engine runs.

export KUBECONFIG=$CACHE/kind.kubeconfig

ctr_() { docker exec rote-control-plane ctr --namespace k8s.io "$@"; }
is_up() { [[ -f $KUBECONFIG && $(docker inspect -f '{{.State.Running}}' rote-control-plane 2>/dev/null) == true ]]; }

cluster_up() {
  need kind
  cluster_down
  mkdir -p "$CACHE"
  kind create cluster --name rote --wait 3m
}

cluster_down() {
  ! have kind || kind delete cluster --quiet --name rote
  rm -f "$KUBECONFIG"
}

cluster_exec() {
  # Docker Desktop names the host. With a plain engine, the host is the node's gateway.
  ROTE_CLUSTER_HOST=$(docker exec rote-control-plane getent ahostsv4 host.docker.internal | awk 'NR == 1 { print $1 }') ||
    ROTE_CLUSTER_HOST=$(docker inspect -f '{{.NetworkSettings.Networks.kind.Gateway}}' rote-control-plane)
  export ROTE_CLUSTER_HOST
  exec "$@"
}

build_image() {
  local tag=localhost/rote-$1:dev
  case $1 in
    manager | runner) quietly docker build --target "$1" -t "$tag" "$ROOT" ;;
    portal)
      stage_portal "$CONTEXT"
      quietly docker build -f "$ROOT/hack/cluster/Dockerfile" --target portal -t "$tag" "$CONTEXT"
      ;;
    playwright)
      stage_playwright "$CONTEXT"
      docker run --rm node:22-bookworm-slim cat /usr/local/bin/node >"$CONTEXT/node" && chmod +x "$CONTEXT/node"
      quietly docker build -f "$ROOT/hack/cluster/Dockerfile" --target playwright -t "$tag" "$CONTEXT"
      ;;
    # A build, not a tag: kind cannot load a multi-platform image of which one platform was pulled.
    seaweedfs) quietly docker build -t "$tag" - <<<"FROM chrislusf/seaweedfs:$SEAWEEDFS_VERSION" ;;
    *) die "there is no image called $1" ;;
  esac
}

load_image() {
  need kind
  quietly kind load docker-image --name rote "localhost/rote-$1:dev"
}
