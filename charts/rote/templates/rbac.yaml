{{- $name := printf "%s-manager" (include "rote.name" .) }}
{{- $labels := include "rote.labels" (list . "manager") }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- /* The rules come from the controllers' markers: a ClusterRole, and a Role for the manager's own namespace. */}}
{{- $rules := dict }}
{{- range .Files.Get "generated/role.yaml" | splitList "---\n" | compact }}
{{- $role := fromYaml . }}
{{- $_ := set $rules $role.kind $role.rules }}
{{- end }}
{{- $grants := list (dict "name" $name "namespace" .Release.Namespace "rules" $rules.Role) }}
{{- $everywhere := $rules.ClusterRole }}
{{- with .Values.namespaces }}
{{- /* Two rights have no namespace, and neither reads or writes an object. The admission policy knows the manager by the second. */}}
{{- $everywhere = list
  (dict "apiGroups" (list "authentication.k8s.io") "resources" (list "tokenreviews") "verbs" (list "create"))
  (dict "apiGroups" (list "rote.dev") "resources" (list "runs/status") "verbs" (list "reconcile")) }}
{{- range . }}
{{- $grants = append $grants (dict "name" (printf "%s-served" $name) "namespace" . "rules" (without $rules.ClusterRole (first $everywhere))) }}
{{- end }}
{{- end }}
{{- range $grant := prepend $grants (dict "name" $name "rules" $everywhere) }}
{{- $role := empty $grant.namespace | ternary "ClusterRole" "Role" }}
{{- range $kind := list $role (printf "%sBinding" $role) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $grant.name }}
  {{- with $grant.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- $labels | nindent 4 }}
{{- if eq $kind $role }}
rules: {{- toYaml $grant.rules | nindent 0 }}
{{- else }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role }}, name: {{ $grant.name }}}
subjects:
- {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
{{- end }}
