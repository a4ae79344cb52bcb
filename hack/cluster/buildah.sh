# shellcheck shell=bash
# The throwaway cluster's images, with no engine and no registry: buildah runs the Dockerfiles
# over a Debian base that is made here. The base and the layers are kept between runs.

BASE_IMAGE=localhost/rote-debian:dev

buildah_() { buildah --root "$CACHE/images" --runroot /run/rote-images "$@"; }
has_image() { buildah_ inspect --type image "$1" >/dev/null 2>&1; }

# bud NAME ARG... builds the target NAME.
bud() {
  local name=$1
  shift
  quietly buildah_ bud --isolation chroot --pull-never --layers --jobs 2 --format docker \
    --target "$name" -t "localhost/rote-$name:dev" "$@"
}

bud_helper() {
  bud "$1" -f "$ROOT/hack/cluster/Dockerfile" --build-arg "BASE=$BASE_IMAGE" "${@:2}" "$CONTEXT"
}

build_base() {
  local container
  ! has_image $BASE_IMAGE || return 0
  say "making a Debian base image; it is kept in $CACHE"
  quietly mmdebstrap --variant=apt --include=ca-certificates \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt=force-unsafe-io bookworm "$CONTEXT/debian.tar"
  container=$(buildah_ from scratch)
  quietly buildah_ add "$container" "$CONTEXT/debian.tar" /
  quietly buildah_ config --env PATH=/usr/sbin:/usr/bin:/sbin:/bin "$container"
  quietly buildah_ commit --rm --format docker "$container" $BASE_IMAGE
  rm "$CONTEXT/debian.tar"
}

build_from_source() {
  local modules
  need go
  modules=$(go env GOMODCACHE)
  # This fetches the modules, which the build itself cannot.
  quietly go -C "$ROOT" list -deps ./cmd/manager ./cmd/runner
  bud_helper go --build-arg "MODULES=$modules"
  bud "$1" --build-arg GO_IMAGE=localhost/rote-go:dev --build-arg "RUNNER_BASE=$BASE_IMAGE" \
    -v "$(go env GOROOT):/host/go:ro" -v "$(go env GOCACHE):/host/cache" -v "$modules:$modules" "$ROOT"
}

build_image() {
  need_programs
  build_base
  case $1 in
    manager | runner) build_from_source "$1" ;;
    pause) bud_helper pause ;;
    portal) stage_portal "$CONTEXT" && bud_helper portal ;;
    playwright) need node && cp -L "$(command -v node)" "$CONTEXT" && stage_playwright "$CONTEXT" && bud_helper playwright ;;
    seaweedfs)
      from_conda "seaweedfs=$SEAWEEDFS_VERSION" weed || die "SeaweedFS could not be installed from conda-forge"
      cp -L "$CACHE/bin/weed" "$CONTEXT" && bud_helper seaweedfs
      ;;
    *) die "there is no image called $1" ;;
  esac
}

load_image() {
  local tag=localhost/rote-$1:dev id
  id=$(buildah_ inspect --type image --format '{{.FromImageID}}' "$tag")
  [[ $(cat "$STATE/loaded/$1" 2>/dev/null) != "$id" ]] || return 0
  buildah_ push --quiet "$tag" "docker-archive:/dev/stdout:$tag" | quietly ctr_ images import -
  echo "$id" >"$STATE/loaded/$1"
}

# Each change of the source leaves its layers behind.
prune_images() {
  if have buildah && [[ -d $CACHE/images ]]; then buildah_ rmi --prune >/dev/null 2>&1 || true; fi
}
