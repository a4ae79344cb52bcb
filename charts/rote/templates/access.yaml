{{- $name := include "rote.name" . }}
{{- $labels := include "rote.labels" (list . "access") }}
# Roles for people. Bind them in a namespace, with a RoleBinding. Each includes what a viewer may do.
# Kubernetes' admin takes in edit, and edit takes in view. An admin approves, since only who has a verb can grant it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-viewer
  labels: {{- $labels | nindent 4 }}
    {{- include "rote.aggregate" (list . "view") | nindent 4 }}
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-inspector
  labels: {{- $labels | nindent 4 }}
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
# Without update, the admission policy lets patch write tickets and nothing else.
- {apiGroups: [rote.dev], resources: [runs], verbs: [patch, inspect]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-starter
  labels: {{- $labels | nindent 4 }}
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
- {apiGroups: [rote.dev], resources: [runs], verbs: [create, update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-approver
  labels: {{- $labels | nindent 4 }}
    {{- include "rote.aggregate" (list . "admin") | nindent 4 }}
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
- {apiGroups: [rote.dev], resources: [runs], verbs: [update, patch, approve, inspect, control]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}-editor
  labels: {{- $labels | nindent 4 }}
    {{- include "rote.aggregate" (list . "edit") | nindent 4 }}
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch, create, update, patch, delete, deletecollection]}
- {apiGroups: [rote.dev], resources: [runs], verbs: [inspect]}
---
# People reach the gateway through the API server. This lets them ask, and only with GET, which no
# runner's call uses. What they get depends on a ticket, and so on their role in the Run's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}-gateway-proxy
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
rules:
- {apiGroups: [""], resources: [services/proxy], resourceNames: ["https:{{ $name }}-gateway:gateway"], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}-gateway-proxy
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- $labels | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-gateway-proxy}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
