apiVersion: rote.dev/v1alpha1
kind: Run
metadata:
  creationTimestamp: "2027-01-04T15:08:29Z"
  generateName: invoices-check-
  generation: 1
  name: invoices-check-g69tp
  namespace: billing
  resourceVersion: "2228"
  uid: 028378c9-f982-4389-aa9a-f662bcbc3994
spec:
  automationRef:
    name: invoices
  dryRun: true
  inputs:
  - name: month
    value: 2026-11
status:
  artifacts: s3://rote/runs/billing/invoices/028378c9-f982-4389-aa9a-f662bcbc3994/
  attempt:
    creationTime: "2027-01-04T15:08:29Z"
    job: invoices-check-g69tp-05a61f-1
    number: 1
  completionTime: "2027-01-04T15:08:42Z"
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:29Z"
    message: ""
    observedGeneration: 1
    reason: Resolved
    status: "True"
    type: Resolved
  - lastTransitionTime: "2027-01-04T15:08:42Z"
    message: the Run succeeded
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T15:08:42Z"
    message: ""
    observedGeneration: 1
    reason: Stored
    status: "True"
    type: ArtifactsStored
  files:
  - name: invoice-2026-11.pdf
    sha256: 609fde1c657ddf3ff7a92e8e8c2defebc1047987851d8b31f3a76fec2e082978
    size: 1091
    url: s3://rote/runs/billing/invoices/028378c9-f982-4389-aa9a-f662bcbc3994/files/invoice-2026-11.pdf
  gateway: rote-system/rote-gateway
  learned:
    digest: sha256:efa637576dbddb2de6676b97ccebeed2b0e571866e24b72cb930f4811598b7bc
    name: invoices-efa637576d
  mode: Replay
  observedGeneration: 1
  phase: Succeeded
  recoveries:
    agent: 0
    model: 0
    selector: 0
  runner:
    claimTime: "2027-01-04T15:08:35Z"
    committed: true
    deadline: "2027-01-04T15:18:35Z"
    done: true
    nonceDigest: 2a05006105ce86297478977544b7f7f5723f424b24102282bcb13a27bfd6246d
    pod: invoices-check-g69tp-05a61f-1-2br6d
    podUID: e01dc116-f3bc-4ef5-8f69-eff99401f529
    source: sha256:256742565c8c69c95a8f2ce118608d33d075d64336586d69bf40c5d1537de148
  script:
    digest: sha256:71791037edc32e0d9764c057be0991cbcd802ea264c2047ea97bed4ce4812dee
    name: invoices
  startTime: "2027-01-04T15:08:35Z"
  usage:
    inputTokens: 0
    modelCalls: 0
    outputTokens: 0
