apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# Manifests to copy and edit; portal.example is nobody's site. `make cluster-demo` runs their like.
resources:
- secret.yaml
- v1alpha1_automation.yaml
- v1alpha1_script.yaml
- v1alpha1_run.yaml
