# Roles for people. Bind them in a namespace, with a RoleBinding. Each includes what a viewer may do.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: viewer
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: inspector
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
# Without update, the admission policy lets patch write tickets and nothing else.
- {apiGroups: [rote.dev], resources: [runs], verbs: [patch, inspect]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: starter
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
- {apiGroups: [rote.dev], resources: [runs], verbs: [create, update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: approver
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
- {apiGroups: [rote.dev], resources: [runs], verbs: [update, patch, approve, inspect, control]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: editor
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch, create, update, patch, delete, deletecollection]}
- {apiGroups: [rote.dev], resources: [runs], verbs: [inspect]}
