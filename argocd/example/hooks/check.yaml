# The sync succeeds only if this Run does.
apiVersion: rote.dev/v1alpha1
kind: Run
metadata:
  # With a fixed name, each later sync would find the first one's approval steps in the ledger.
  generateName: invoices-check-
  annotations:
    argocd.argoproj.io/hook: PostSync
    argocd.argoproj.io/hook-delete-policy: HookSucceeded
spec:
  automationRef: {name: invoices}
  dryRun: true
  inputs:
  - {name: month, value: "2026-11"}
