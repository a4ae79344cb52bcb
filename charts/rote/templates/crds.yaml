{{- /* Templates, since Helm never upgrades crds/. They are kept at an uninstall, since deleting a
       CRD deletes every Automation, Script and Run. */}}
{{- range $path, $_ := .Files.Glob "generated/rote.dev_*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- $_ := set $crd.metadata.annotations "helm.sh/resource-policy" "keep" }}
---
{{ toYaml $crd }}
{{- end }}
