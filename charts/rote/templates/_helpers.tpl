{{/* Short enough for the longest suffix, and for the hash that a StatefulSet puts in a label. */}}
{{- define "rote.name" -}}
{{- contains "rote" .Release.Name | ternary .Release.Name (printf "%s-rote" .Release.Name) | replace "." "-" | trunc 40 | trimSuffix "-" -}}
{{- end }}

{{/* These two take (list $ COMPONENT). */}}
{{- define "rote.selector" -}}
app.kubernetes.io/name: rote
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "rote.labels" -}}
{{ include "rote.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* Takes (list $ IMAGE). */}}
{{- define "rote.image" -}}
{{- $image := last . -}}
{{ $image.repository }}:{{ $image.tag | default (first .).Chart.AppVersion }}{{ with $image.digest }}@{{ . }}{{ end }}
{{- end }}

{{- define "rote.pullSecrets" -}}
{{- with . -}}
imagePullSecrets:
{{- range . }}
- name: {{ . | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* These two meet the restricted Pod Security profile. */}}
{{- define "rote.podSecurity" -}}
runAsNonRoot: true
runAsUser: 65532
runAsGroup: 65532
fsGroup: 65532
fsGroupChangePolicy: OnRootMismatch
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "rote.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/* The s3 values as YAML, checked, and filled in for the chart's SeaweedFS. */}}
{{- define "rote.s3" -}}
{{- $s3 := deepCopy .Values.s3 }}
{{- $name := printf "%s-seaweedfs" (include "rote.name" .) }}
{{- if .Values.seaweedfs.enabled }}
  {{- if $s3.endpoint }}
    {{- fail "s3.endpoint and seaweedfs.enabled each choose an S3 server: set only one" }}
  {{- end }}
  {{- $s3 = merge $s3 (dict "bucket" "rote" "region" "us-east-1" "credentialsSecret" $name "endpoint" (printf "http://%s.%s.svc:8333" $name .Release.Namespace)) }}
{{- end }}
{{- if not $s3.bucket }}
  {{- fail "Rote needs a bucket for its artifacts: set s3.bucket, or try Rote out with --set seaweedfs.enabled=true" }}
{{- end }}
{{- if regexMatch "[/:\\s]" (toString $s3.bucket) }}
  {{- fail (printf "s3.bucket is %q: give the bucket's name alone, and a folder in s3.prefix" $s3.bucket) }}
{{- end }}
{{- if and $s3.endpoint (not (regexMatch "^https?://[^/]" $s3.endpoint)) }}
  {{- fail (printf "s3.endpoint is %q: start it with https:// or http://" $s3.endpoint) }}
{{- end }}
{{- toYaml $s3 }}
{{- end }}

{{/* Takes a Secret's name. Keys are named one by one, so that a missing one stops the pod with a message. */}}
{{- define "rote.credentials" -}}
- name: AWS_ACCESS_KEY_ID
  valueFrom:
    secretKeyRef: {name: {{ quote . }}, key: AWS_ACCESS_KEY_ID}
- name: AWS_SECRET_ACCESS_KEY
  valueFrom:
    secretKeyRef: {name: {{ quote . }}, key: AWS_SECRET_ACCESS_KEY}
{{- end }}

{{/* Takes (list $ ROLE), where ROLE is Kubernetes' view, edit or admin. */}}
{{- define "rote.aggregate" -}}
rbac.authorization.k8s.io/aggregate-to-{{ last . }}: {{ (first .).Values.rbac.aggregate | quote }}
{{- end }}
