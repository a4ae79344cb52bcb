# Keeps the invoices sample in sync, and runs it after each sync. Point repoURL at your own copy.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: invoices
  namespace: argocd
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: billing}
  sources:
  - repoURL: https://git.example/acme/rote.git
    path: config/samples
    directory: {include: "{secret.yaml,invoices.yaml}"}
  # A plain folder, since Kustomize refuses an object that has only a generateName.
  - repoURL: https://git.example/acme/rote.git
    path: argocd/example/hooks
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
