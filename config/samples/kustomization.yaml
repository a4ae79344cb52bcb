apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- secret.yaml
- invoices.yaml
- purchase.yaml
- webhook.yaml
- permit.yaml
