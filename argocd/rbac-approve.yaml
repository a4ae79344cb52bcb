# Lets the action approve work in the namespace that this is applied in.
# Argo CD's own RBAC then decides who can approve there: see docs/gitops.md.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: argocd-approve
rules:
- {apiGroups: [rote.dev], resources: [runs], verbs: [update, approve]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: argocd-approve
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: argocd-approve}
subjects:
- {kind: ServiceAccount, name: argocd-server, namespace: argocd}
