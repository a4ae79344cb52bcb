{{- /* The roles for people, and the admission policy that gives their verbs a meaning, come from config/rbac. */}}
{{- range $file := list "user_roles" "admission" "gateway_proxy" }}
{{- range $.Files.Get (printf "generated/%s.yaml" $file) | splitList "---\n" }}
{{- $object := fromYaml . }}
{{- $name := printf "%s-%s" (include "rote.name" $) $object.metadata.name }}
{{- $_ := set $object "metadata" (dict "name" $name "labels" (include "rote.labels" (list $ "access") | fromYaml)) }}
{{- if eq $object.kind "ValidatingAdmissionPolicyBinding" }}
{{- $_ := set $object.spec "policyName" $name }}
{{- else if eq $object.kind "Role" }}
{{- $_ := set $object.metadata "namespace" $.Release.Namespace }}
{{- $_ := set (first $object.rules) "resourceNames" (list (printf "https:%s-gateway:gateway" (include "rote.name" $))) }}
{{- else if eq $object.kind "RoleBinding" }}
{{- $_ := set $object.metadata "namespace" $.Release.Namespace }}
{{- $_ := set $object.roleRef "name" $name }}
{{- end }}
---
{{ toYaml $object }}
{{- end }}
{{- end }}
