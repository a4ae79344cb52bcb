#!/usr/bin/env bash
# install.sh [HELM FLAG...] installs or upgrades the chart on the throwaway cluster, in the
# restricted namespace rote-system. It returns when only new managers are left.
set -euo pipefail
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"
[[ -n ${ROTE_CLUSTER_HOST:-} ]] || exec "$ROOT/hack/cluster.sh" exec "$0" "$@"

restricted_namespace rote-system
managers=(--namespace rote-system --selector app.kubernetes.io/component=manager)
old=$(kubectl get pods "${managers[@]}" --output name)

say "installing the chart"
# The tags never change, so it takes the annotation to bring in a rebuilt image.
if ! quietly helm upgrade --install rote "$ROOT/charts/rote" --namespace rote-system --wait --timeout 4m \
  --set-string "webhooks.allow={$ROTE_CLUSTER_HOST}" \
  --values "$ROOT/hack/cluster/values.yaml" --set-string "manager.podAnnotations.installed=$(date +%s)" "$@"; then
  kubectl get pods,events --namespace rote-system >&2
  kubectl logs "${managers[@]}" --tail 30 >&2 || true
  die "the chart did not become ready"
fi
for pod in $old; do quietly kubectl wait --namespace rote-system --for delete --timeout 2m "$pod"; done
