#!/usr/bin/env bash
# service-names.sh FOLDER keeps a hosts file there with the name of every Service, for dnsmasq.
set -uo pipefail

line='{.spec.clusterIP} {.metadata.name}.{.metadata.namespace}.svc.cluster.local{"\n"}'
while true; do
  kubectl get services --all-namespaces --watch --output name | while read -r _; do
    # dnsmasq passes over a name that starts with a dot, so it never reads half a file.
    kubectl get services --all-namespaces --output "jsonpath={range .items[?(@.spec.clusterIP!='None')]}$line{end}" >"$1/.next" &&
      mv "$1/.next" "$1/services"
  done
  sleep 1
done
