{{- /* The roles for people, and the admission policy that gives their verbs a meaning, come from config/rbac. */}}
{{- range $file := list "user_roles" "admission" }}
{{- range $.Files.Get (printf "generated/%s.yaml" $file) | splitList "---\n" }}
{{- $object := fromYaml . }}
{{- $name := printf "%s-%s" (include "rote.name" $) $object.metadata.name }}
{{- $_ := set $object "metadata" (dict "name" $name "labels" (include "rote.labels" (list $ "access") | fromYaml)) }}
{{- if eq $object.kind "ValidatingAdmissionPolicyBinding" }}
{{- $_ := set $object.spec "policyName" $name }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
