# Written by make generate, from charts/rote. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: rote-manager
  namespace: "rote-system"
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: manager
    app.kubernetes.io/version: "dev"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rote-manager
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: manager
    app.kubernetes.io/version: "dev"
rules:
- apiGroups:
  - ""
  resources:
  - configmaps
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - pods
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - get
  - list
- apiGroups:
  - authentication.k8s.io
  resources:
  - tokenreviews
  verbs:
  - create
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - rote.dev
  resources:
  - automations
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - rote.dev
  resources:
  - automations/finalizers
  - automations/status
  - runs/finalizers
  - scripts/status
  verbs:
  - update
- apiGroups:
  - rote.dev
  resources:
  - runs
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - rote.dev
  resources:
  - runs/status
  verbs:
  - reconcile
  - update
- apiGroups:
  - rote.dev
  resources:
  - scripts
  verbs:
  - create
  - delete
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rote-manager
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: manager
    app.kubernetes.io/version: "dev"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rote-manager}
subjects:
- {kind: ServiceAccount, name: rote-manager, namespace: "rote-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: rote-manager
  namespace: "rote-system"
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: manager
    app.kubernetes.io/version: "dev"
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - ""
  resources:
  - secrets
  verbs:
  - create
  - get
- apiGroups:
  - ""
  resources:
  - services
  verbs:
  - get
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: rote-manager
  namespace: "rote-system"
  labels:
    app.kubernetes.io/name: rote
    app.kubernetes.io/instance: "rote"
    app.kubernetes.io/component: manager
    app.kubernetes.io/version: "dev"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: rote-manager}
subjects:
- {kind: ServiceAccount, name: rote-manager, namespace: "rote-system"}
