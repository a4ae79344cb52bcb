#!/usr/bin/env bash
# Prints the patch for Argo CD's ConfigMap, from the Lua files.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/../argocd/resource_customizations"

# indent WIDTH FILE
indent() { sed "/./s/^/$(printf "%$1s" '')/" "$2"; }

cat <<YAML
# Written by \`make generate\` from resource_customizations/. Do not edit.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
YAML
for kind in */*; do
  echo "  resource.customizations.health.${kind/\//_}: |"
  indent 4 "$kind/health.lua"
  [[ -d $kind/actions ]] || continue
  echo "  resource.customizations.actions.${kind/\//_}: |"
  echo "    discovery.lua: |"
  indent 6 "$kind/actions/discovery.lua"
  echo "    definitions:"
  for action in "$kind"/actions/*/action.lua; do
    echo "    - name: $(basename "$(dirname "$action")")"
    echo "      action.lua: |"
    indent 8 "$action"
  done
done
