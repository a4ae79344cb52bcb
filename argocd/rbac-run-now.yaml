# Lets the action run-now work in the namespace that this is applied in.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-run-now
rules:
- {apiGroups: [rote.dev], resources: [runs], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-run-now
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-run-now}
subjects:
- {kind: ServiceAccount, name: argocd-server, namespace: argocd}
