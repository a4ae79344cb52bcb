{{- $policy := .Values.runner.networkPolicy }}
{{- $system := dict "matchLabels" (dict "kubernetes.io/metadata.name" .Release.Namespace) | toJson }}
{{- range $policy.namespaces }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "rote.name" $ }}-runner
  namespace: {{ quote . }}
  labels: {{- include "rote.labels" (list $ "runner") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/managed-by: rote, app.kubernetes.io/component: runner}
  policyTypes: [Ingress, Egress]
  ingress:
  - from:
    - namespaceSelector: {{ $system }}
      podSelector:
        matchLabels: {app.kubernetes.io/name: rote, app.kubernetes.io/component: manager}
    ports: [{port: 7683, protocol: TCP}]
  egress:
  - to: {{ toJson $policy.dns }}
    ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
  - to:
    - namespaceSelector: {{ $system }}
      podSelector:
        matchLabels: {app.kubernetes.io/name: rote, app.kubernetes.io/component: manager}
    ports: [{port: 8443, protocol: TCP}]
  {{- if $.Values.seaweedfs.enabled }}
  - to:
    - namespaceSelector: {{ $system }}
      podSelector:
        matchLabels: {{- include "rote.selector" (list $ "seaweedfs") | nindent 10 }}
    ports: [{port: 8333, protocol: TCP}]
  {{- end }}
  {{- if $policy.internet }}
  {{- /* Private, shared, loopback, link-local, benchmarking, multicast and reserved addresses, and Azure's host agent. */}}
  {{- $v4 := list "0.0.0.0/8" "10.0.0.0/8" "100.64.0.0/10" "127.0.0.0/8" "168.63.129.16/32" "169.254.0.0/16" "172.16.0.0/12" "192.0.0.0/24" "192.168.0.0/16" "198.18.0.0/15" "224.0.0.0/3" }}
  {{- $v6 := list }}
  {{- range $policy.except }}
  {{- if contains ":" . }}{{ $v6 = append $v6 . }}{{ else }}{{ $v4 = append $v4 . }}{{ end }}
  {{- end }}
  - to:
    - ipBlock: {cidr: 0.0.0.0/0, except: {{ toJson $v4 }}}
    - ipBlock: {cidr: "2000::/3"{{ with $v6 }}, except: {{ toJson . }}{{ end }}}
  {{- end }}
  {{- with $policy.egress }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
