#!/usr/bin/env bash
# Writes everything that derives from the Go types and the RBAC markers.
# With --check, fails if that changed anything.
set -euo pipefail
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"
cd "$ROOT"

checksums() {
  cksum api/*/zz_generated.*.go config/crd/bases/* config/rbac/role.yaml charts/rote/generated/* 2>/dev/null || true
}
before=$(checksums)

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
bin/controller-gen object crd paths=./api/... "output:crd:dir=$fresh/crd"
if [[ -d controllers ]]; then
  bin/controller-gen rbac:roleName=manager paths=./controllers/... output:rbac:dir=config/rbac
fi

# The chart reads these as files, since the CRDs' descriptions hold {{ }}, which Helm would evaluate.
rm -f config/crd/bases/*.yaml charts/rote/generated/*.yaml
cp "$fresh"/crd/*.yaml config/crd/bases
cp "$fresh"/crd/*.yaml charts/rote/generated
[[ ! -f config/rbac/role.yaml ]] || cp config/rbac/role.yaml charts/rote/generated
cp config/rbac/{user_roles,admission,gateway_proxy}.yaml charts/rote/generated

if [[ ${1:-} == --check ]] && ! stale=$(diff <(echo "$before") <(checksums)); then
  die "generated files were out of date; they are rewritten now, so commit them:
$(awk '/^[<>]/ { print "  " $4 }' <<<"$stale" | sort -u)"
fi
