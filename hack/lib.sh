# shellcheck shell=bash
# Shared by the scripts in hack/: where things are kept, and how each program is found or installed.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${ROTE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rote}
export PATH=$CACHE/bin:$PATH CGO_ENABLED=0

KUBERNETES_VERSION=1.34
SEAWEEDFS_VERSION=4.18

say() { echo "==> $*" >&2; }
die() { echo "error: $*" >&2; exit 1; }
have() { command -v "$1" >/dev/null; }

# quietly CMD... shows the command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2; return 1; }
}

# from_debian PACKAGE... fails where that would take a password or another system's packages.
from_debian() {
  have apt-get && [[ $EUID == 0 ]] || return 1
  say "installing $* from Debian"
  # One unreachable third-party source fails the update, though Debian's own lists arrive.
  apt-get update -qq >/dev/null 2>&1 || true
  DEBIAN_FRONTEND=noninteractive quietly apt-get install -y -qq --no-install-recommends "$@"
}

# from_conda "PACKAGE=VERSION [PACKAGE...]" PROGRAM... links the programs into the cache's bin folder.
from_conda() {
  local package=$1 packages prefix program
  read -ra packages <<<"$package"
  prefix=$CACHE/conda/${packages[0]/=/-}
  shift
  if [[ ! -x $prefix/bin/$1 ]]; then
    have micromamba || return 1
    say "installing $package from conda-forge into $CACHE"
    quietly micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "${packages[@]}" || return 1
  fi
  mkdir -p "$CACHE/bin"
  for program; do
    [[ $CACHE/bin/$program -ef $prefix/bin/$program ]] || ln -sf "$prefix/bin/$program" "$CACHE/bin/$program"
  done
}

# from_go PROGRAM PACKAGE@VERSION
from_go() {
  need go
  say "building $1 into $CACHE"
  GOBIN=$CACHE/bin quietly go install "$2"
}

# Debian 12 has promtool only inside the package of the server, which an install would start.
unpack_promtool() (
  have apt-get || return 1
  folder=$(mktemp -d) && cd "$folder" || return 1
  trap 'rm -rf "$folder"' EXIT
  quietly apt-get download prometheus && dpkg-deb --extract prometheus_*.deb . && install -D usr/bin/promtool "$CACHE/bin/promtool"
)

find_chrome() {
  local name
  for name in chromium-headless-shell chrome-headless-shell chromium chromium-browser google-chrome-stable google-chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" /Applications/Chromium.app/Contents/MacOS/Chromium; do
    command -v "$name" && return
  done
}

need_chrome() {
  [[ -n ${ROTE_CHROME:-} ]] || ROTE_CHROME=$(find_chrome) ||
    { from_debian chromium-headless-shell fonts-liberation && ROTE_CHROME=$(find_chrome); } ||
    die "no Chrome was found. Install Chrome or Chromium (on Debian: sudo apt-get install chromium-headless-shell), or set ROTE_CHROME to its path."
  export ROTE_CHROME
}

need_envtest() {
  [[ -z ${KUBEBUILDER_ASSETS:-} ]] || return 0
  if from_conda "kubernetes-server=$KUBERNETES_VERSION" kube-apiserver && from_conda etcd=3 etcd &&
    from_conda "kubernetes-client=$KUBERNETES_VERSION" kubectl; then
    KUBEBUILDER_ASSETS=$CACHE/bin
  else
    have setup-envtest || from_go setup-envtest sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3
    KUBEBUILDER_ASSETS=$(setup-envtest use "$KUBERNETES_VERSION" --bin-dir "$CACHE/envtest" -p path) ||
      die "setup-envtest could not fetch kube-apiserver and etcd. Install micromamba, or set KUBEBUILDER_ASSETS to a folder that holds both."
  fi
  export KUBEBUILDER_ASSETS
}

# need NAME... makes each program available to this shell, or ends it with the cure.
need() {
  local name
  for name; do
    case $name in
      chrome | envtest) "need_$name" ;;
      go) have go || die "Go is missing. Install the version that $ROOT/go.mod names, or a later one." ;;
      node) have npm || from_conda nodejs=22 node npm npx || die "Node.js is missing. Install version 20.19 or later, with npm." ;;
      weed) have weed || from_conda "seaweedfs=$SEAWEEDFS_VERSION" weed ||
        die "the tests' S3 server is missing. Put SeaweedFS's weed on PATH (brew install seaweedfs), or install micromamba, which can fetch it." ;;
      gitea) have gitea || from_conda gitea=1.25 gitea ||
        die "the tests drive a real Gitea. Put gitea on PATH (brew install gitea), or install micromamba, which can fetch it." ;;
      pytest) from_conda "playwright-python=1 pytest" pytest || have pytest ||
        die "the exported tests need pytest and Playwright. Install both (pip install pytest playwright), or install micromamba, which can fetch them." ;;
      kubectl) have kubectl || from_conda "kubernetes-client=$KUBERNETES_VERSION" kubectl ||
        die "kubectl is missing. Put it on PATH, or install micromamba, which can fetch it." ;;
      helm) have helm || from_conda kubernetes-helm=4 helm || from_go helm helm.sh/helm/v4/cmd/helm@v4.2.0 ||
        die "helm is missing. Put it on PATH." ;;
      xvfb) { have Xvfb && have xdotool && { have chromium || have google-chrome; }; } || from_debian xvfb xdotool chromium ||
        die "the recorder's tests work a real window. Install Xvfb, xdotool and Chromium (on Debian: sudo apt-get install xvfb xdotool chromium)." ;;
      kind) have kind || from_go kind sigs.k8s.io/kind@v0.33.0 || die "kind is missing. Put it on PATH." ;;
      luacheck) have luacheck || from_debian lua-check ||
        die "luacheck is missing. Put it on PATH (on Debian: sudo apt-get install lua-check; or brew install luacheck)." ;;
      promtool) have promtool || from_debian promtool 2>/dev/null || unpack_promtool ||
        die "the alert rules are tested with promtool. Put it on PATH (brew install prometheus)." ;;
      ruff) have ruff || from_conda ruff=0.16 ruff || die "ruff is missing. Put it on PATH, or install micromamba, which can fetch it." ;;
      shellcheck) have shellcheck || from_conda shellcheck=0.11 shellcheck || from_debian shellcheck ||
        die "shellcheck is missing. Put it on PATH, or install micromamba, which can fetch it." ;;
      *) die "hack/lib.sh does not know how to install $name" ;;
    esac
  done
}

# restricted_namespace NAME creates a namespace that admits only pods of the restricted profile.
restricted_namespace() {
  quietly kubectl apply -f - <<YAML
apiVersion: v1
kind: Namespace
metadata:
  name: $1
  labels: {pod-security.kubernetes.io/enforce: restricted}
YAML
}
