{{- $name := include "rote.name" . }}
{{- $monitoring := .Values.monitoring | default dict }}
{{- $labels := merge (include "rote.labels" (list . "manager") | fromYaml) ($monitoring.labels | default dict) }}
{{- if $monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ $name }}-manager
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "rote.selector" (list . "manager") | nindent 6 }}
  podMetricsEndpoints:
  {{- /* The label namespace is the Automation's, not the manager's. */}}
  - {port: metrics, honorLabels: true}
{{- end }}
{{- if $monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
spec: {{- .Files.Get "monitoring/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (deepCopy $labels) (dict "grafana_dashboard" "1") | toYaml | nindent 4 }}
data:
  rote.json: {{ .Files.Get "monitoring/dashboard.json" | quote }}
{{- end }}
