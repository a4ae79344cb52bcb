#!/usr/bin/env bash
# Runs the sample Automation on the throwaway cluster, and leaves the cluster up.
set -euo pipefail
# shellcheck source=hack/lib.sh
source "$(dirname "$0")/lib.sh"
cd "$ROOT"

if [[ -z ${ROTE_CLUSTER_HOST:-} ]]; then
  hack/cluster.sh up
  hack/cluster.sh load seaweedfs runner manager portal
  exec hack/cluster.sh exec hack/cluster-demo.sh
fi

k() { kubectl --namespace rote-demo "$@"; }
field() { k get "$1" --output "jsonpath={$2}"; }
apply_sample() { sed 's|http://127.0.0.1:8080|http://portal:8080|' "internal/demo/samples/$1.yaml" | k apply -f -; }

# finish AUTOMATION [RUN] waits for the Run, by default the first, and leaves its name in $run.
finish() {
  run=${2:-}
  if [[ -z $run ]]; then
    quietly k wait "automation/$1" --for 'jsonpath={.status.lastRun.name}' --timeout 1m
    run=run/$(field "automation/$1" .status.lastRun.name)
  fi
  quietly k wait "$run" --for 'jsonpath={.status.completionTime}' --timeout 20m
  [[ $(field "$run" .status.phase) == Succeeded ]] || {
    echo "$run failed with $(field "$run" .status.reason): $(field "$run" .status.message)" >&2
    return 1
  }
}

# The key goes by a pipe, so that it is on no command line.
create_model_secret() {
  local provider=${ROTE_MODEL%%/*} key url
  case $provider in
    anthropic) key=${ANTHROPIC_API_KEY:-} url=${ANTHROPIC_BASE_URL:-https://api.anthropic.com} ;;
    openai) key=${OPENAI_API_KEY:-} url=${OPENAI_BASE_URL:-https://api.openai.com/v1} ;;
    *) die "ROTE_MODEL is $ROTE_MODEL; write it as anthropic/NAME or openai/NAME" ;;
  esac
  printf %s "$key" | k create secret generic rote-model --from-file apiKey=/dev/stdin \
    --from-literal "provider=$provider" --from-literal "name=${ROTE_MODEL#*/}" --from-literal "baseURL=$url"
  k annotate secret rote-model "rote.dev/origins=$(cut -d/ -f1-3 <<<"$url")"
}

hack/install.sh
say "starting the vendor portal in the namespace rote-demo"
quietly kubectl delete namespace rote-demo --ignore-not-found
restricted_namespace rote-demo
quietly k wait --for create serviceaccount/default
quietly k apply -f hack/cluster/portal.yaml
quietly k wait pod/portal --for condition=Ready --timeout 2m
apply_sample secret

automation=
if [[ -z ${ROTE_MODEL:-} ]]; then
  say "ROTE_MODEL is not set, so nothing is explored"
else
  say "exploring from the prompt with $ROTE_MODEL"
  create_model_secret
  apply_sample prompt
  if finish invoices; then
    automation=invoices
  else
    case $(field "$run" .status.reason) in
      ModelUnavailable | ModelNotConfigured) say "pods cannot use that model, so nothing is explored" ;;
      *) die "the exploration failed; see: hack/cluster.sh exec kubectl -n rote-demo describe $run" ;;
    esac
  fi
fi
if [[ -z $automation ]]; then
  say "replaying the sample Script"
  automation=invoices-scripted
  apply_sample script
  finish $automation
fi

say "replaying for another month"
k apply -f - <<YAML
apiVersion: rote.dev/v1alpha1
kind: Run
metadata: {name: november}
spec:
  automationRef: {name: $automation}
  inputs: [{name: month, value: "2026-11"}]
YAML
finish $automation run/november

cat <<TEXT

$(k get rote)

The invoices are in the chart's S3 server, beside each Run's trace:
$(k get runs --output 'jsonpath={range .items[*].status.files[*]}  {.url} ({.size} bytes){"\n"}{end}')

The cluster is still up. To go on:
  hack/cluster.sh exec bash        a shell in which kubectl reaches it, for:
    kubectl -n rote-demo get script $(field run/november .status.script.name) -o yaml
    kubectl -n rote-demo describe run november
    kubectl -n rote-demo patch automation $automation --type merge -p '{"spec":{"trigger":"again"}}'
  docs/install.md                  reading the bucket, and installing on a cluster of your own
  make cluster-down                removes it
TEXT
