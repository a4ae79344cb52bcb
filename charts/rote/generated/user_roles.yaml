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
- {apiGroups: [rote.dev], resources: [runs], verbs: [update, patch, approve]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: editor
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch, create, update, patch, delete, deletecollection]}
