apiVersion: rote.dev/v1alpha1
kind: Run
metadata:
  creationTimestamp: "2027-01-04T15:08:07Z"
  generation: 1
  name: dear
  namespace: billing
  resourceVersion: "2044"
  uid: ba928668-58f5-49d9-a87d-0043da19eadb
spec:
  automationRef:
    name: purchase
  inputs:
  - name: order
    value: PO-1002
  - name: product
    value: Thermostat
status:
  artifacts: s3://rote/runs/billing/purchase/ba928668-58f5-49d9-a87d-0043da19eadb/
  attempt:
    creationTime: "2027-01-04T15:08:07Z"
    job: dear-ab0a53-1
    number: 1
  completionTime: "2027-01-04T15:08:29Z"
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:07Z"
    message: ""
    observedGeneration: 1
    reason: Resolved
    status: "True"
    type: Resolved
  - lastTransitionTime: "2027-01-04T15:08:07Z"
    message: 'step 5 "Keep to the limit": the total is 139, and the limit is 50 (total
      <= limit is false: total is 139, limit is 50)'
    observedGeneration: 1
    reason: TooExpensive
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-04T15:08:29Z"
    message: ""
    observedGeneration: 1
    reason: Stored
    status: "True"
    type: ArtifactsStored
  - lastTransitionTime: "2027-01-04T15:08:29Z"
    message: 'step 5 "Keep to the limit": the total is 139, and the limit is 50 (total
      <= limit is false: total is 139, limit is 50)'
    observedGeneration: 1
    reason: TooExpensive
    status: "True"
    type: Stalled
  gateway: rote-system/rote-gateway
  learned:
    digest: sha256:32ed9314b61ffdf159827b8d58a388f9ff8ed2cb189174dfc47ff11395e94dea
    name: purchase-32ed9314b6
  message: 'step 5 "Keep to the limit": the total is 139, and the limit is 50 (total
    <= limit is false: total is 139, limit is 50)'
  mode: Replay
  observedGeneration: 1
  outcome: TooExpensive
  output:
    total: 139
  phase: Failed
  reason: TooExpensive
  recoveries:
    agent: 0
    model: 0
    selector: 0
  runner:
    claimTime: "2027-01-04T15:08:13Z"
    committed: true
    deadline: "2027-01-04T15:23:13Z"
    done: true
    nonceDigest: dc84006ed0b1a5cb0f8fb2d48b02b6e229b678030f00efc1ed55d3d6e7cc87c9
    pod: dear-ab0a53-1-2zkqk
    podUID: 33f19997-3d85-498a-be87-f8ca89b362cb
    source: sha256:da98ca5d16d701bf48f36fb39ff380bfd8496f9deed8d3d5eef7fcb5ebb483dd
  script:
    digest: sha256:67f65bdee000b0f846f1df7e5584dd80f13371f007bf80044fa4e25dbdb6f59a
    name: purchase
  startTime: "2027-01-04T15:08:13Z"
  usage:
    inputTokens: 0
    modelCalls: 0
    outputTokens: 0
