{{- if gt (int .Values.manager.replicas) 1 }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "rote.name" . }}-manager
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "rote.labels" (list . "manager") | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "rote.selector" (list . "manager") | nindent 6 }}
{{- end }}
