# The values with which the chart is rendered into config/. generate.sh turns each word in capitals
# into a reference to the ConfigMap rote-settings, which an overlay fills in.
runner:
  image: {repository: RUNNER_IMAGE, tag: dev}
s3: {bucket: BUCKET, endpoint: "https://S3_ENDPOINT", region: S3_REGION}
manager:
  envFrom:
  - configMapRef: {name: rote-settings}
  # AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY; absent with workload identity.
  - secretRef: {name: rote-s3, optional: true}
