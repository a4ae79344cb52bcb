apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../crd
- ../rbac
- ../manager
# An overlay sets these, with `behavior: merge`. BUCKET has no default, since a name chosen here
# could be a stranger's bucket. docs/install.md has an example.
configMapGenerator:
- name: rote-settings
  namespace: rote-system
  literals:
  - RUNNER_IMAGE=localhost/rote-runner:dev
  - BUCKET=
  - S3_ENDPOINT=
  - S3_REGION=
