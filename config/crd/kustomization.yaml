apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/rote.dev_automations.yaml
- bases/rote.dev_runs.yaml
- bases/rote.dev_scripts.yaml
