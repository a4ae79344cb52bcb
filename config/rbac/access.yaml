# Written by make generate, from charts/rote. Do not edit.
---
# Roles for people. Bind them in a namespace, with a RoleBinding. Each includes what a viewer may do.
# Kubernetes' admin takes in edit, and edit takes in view. An admin approves, since only who has a verb can grant it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rote-viewer
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: access
    app.kubernetes.io/version: "dev"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rote-inspector
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: access
    app.kubernetes.io/version: "dev"
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
# Without update, the admission policy lets patch write tickets and nothing else.
- {apiGroups: [rote.dev], resources: [runs], verbs: [patch, inspect]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rote-starter
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: access
    app.kubernetes.io/version: "dev"
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
- {apiGroups: [rote.dev], resources: [runs], verbs: [create, update, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rote-approver
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: access
    app.kubernetes.io/version: "dev"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch]}
- {apiGroups: [rote.dev], resources: [runs], verbs: [update, patch, approve, inspect, control]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rote-editor
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: access
    app.kubernetes.io/version: "dev"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
- {apiGroups: [rote.dev], resources: [automations, scripts, runs], verbs: [get, list, watch, create, update, patch, delete, deletecollection]}
- {apiGroups: [rote.dev], resources: [runs], verbs: [inspect]}
---
# People reach the gateway through the API server. This lets them ask, and only with GET, which no
# runner's call uses. What they get depends on a ticket, and so on their role in the Run's namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rote-gateway-proxy
  namespace: "rote-system"
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: access
    app.kubernetes.io/version: "dev"
rules:
- {apiGroups: [""], resources: [services/proxy], resourceNames: ["https:rote-gateway:gateway"], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rote-gateway-proxy
  namespace: "rote-system"
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: access
    app.kubernetes.io/version: "dev"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rote-gateway-proxy}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
