#!/usr/bin/env bash
# Writes everything that derives from the Go types, the RBAC markers, the chart and the Lua scripts.
# With --check, fails if that changed anything.
set -euo pipefail
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"
cd "$ROOT"
need helm

checksums() {
  cksum api/*/zz_generated.*.go config/{crd/bases,rbac,manager}/* charts/rote/generated/* argocd/argocd-cm.yaml 2>/dev/null || true
}
before=$(checksums)

fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT
bin/controller-gen object crd paths=./api/... "output:crd:dir=$fresh/crd"
bin/controller-gen rbac:roleName=manager paths=./controllers/... "output:rbac:dir=$fresh/rbac"

# The chart reads these as files, since the CRDs' descriptions hold {{ }}, which Helm would evaluate.
rm -f config/crd/bases/*.yaml charts/rote/generated/*.yaml
cp "$fresh"/crd/*.yaml config/crd/bases
cp "$fresh"/{crd,rbac}/*.yaml charts/rote/generated

# The rest of config/ is the chart, rendered.
quietly helm template rote charts/rote --namespace rote-system --kube-version "$KUBERNETES_VERSION.0" \
  --values hack/kustomize-values.yaml --output-dir "$fresh"
rendered=$fresh/rote/templates
rm "$rendered/crds.yaml"

# keep FILE TEMPLATE... moves rendered templates into one file of config/.
# shellcheck disable=SC2016 # Kubernetes expands $(NAME).
keep() {
  echo "# Written by make generate, from charts/rote. Do not edit." >"$1"
  sed -E -e '/^# Source: /d' -e '/^ *$/d' -e '/managed-by: Helm$/d' \
    -e 's#=(s3://|https://)?(RUNNER_IMAGE|BUCKET|S3_ENDPOINT|S3_REGION)(:dev)?"$#=$(\2)"#' "${@:2}" >>"$1"
  rm "${@:2}"
}
keep config/rbac/role.yaml "$rendered/rbac.yaml"
keep config/rbac/access.yaml "$rendered/access.yaml"
keep config/rbac/admission.yaml "$rendered/admission.yaml"
keep config/manager/manager.yaml "$rendered"/*.yaml

hack/argocd-cm.sh >argocd/argocd-cm.yaml

if [[ ${1:-} == --check ]] && ! stale=$(diff <(echo "$before") <(checksums)); then
  die "generated files were out of date; they are rewritten now, so commit them:
$(awk '/^[<>]/ { print "  " $4 }' <<<"$stale" | sort -u)"
fi
