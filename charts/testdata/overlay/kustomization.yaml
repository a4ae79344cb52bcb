resources: [../../../config/default]
images:
- {name: localhost/rote-manager, newName: registry.example.com/rote/manager, newTag: "3f9a1c2"}
configMapGenerator:
- name: rote-settings
  namespace: rote-system
  behavior: merge
  literals:
  - RUNNER_IMAGE=registry.example.com/rote/runner:3f9a1c2
  - BUCKET=s3://acme-rote/production
  - S3_ENDPOINT=https://s3.example.com
  - S3_REGION=eu-west-1
