apiVersion: rote.dev/v1alpha1
kind: Run
metadata:
  creationTimestamp: "2027-01-04T15:08:44Z"
  generateName: purchase-
  generation: 1
  name: purchase-jwwr5
  namespace: billing
  ownerReferences:
  - apiVersion: rote.dev/v1alpha1
    kind: Automation
    name: purchase
    uid: d9c564a6-9e53-4e0b-bb12-4a948982a625
  resourceVersion: "2278"
  uid: b1a955ed-f4d9-4a28-a75f-d575413225ce
spec:
  automationRef:
    name: purchase
status:
  artifacts: s3://rote/runs/billing/purchase/b1a955ed-f4d9-4a28-a75f-d575413225ce/
  attempt:
    creationTime: "2027-01-04T15:08:44Z"
    job: purchase-jwwr5-8076c0-1
    number: 1
  completionTime: "2027-01-04T15:08:48Z"
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:44Z"
    message: ""
    observedGeneration: 1
    reason: Resolved
    status: "True"
    type: Resolved
  - lastTransitionTime: "2027-01-04T15:08:48Z"
    message: the Run succeeded, with the outcome AlreadyDone
    observedGeneration: 1
    reason: Succeeded
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T15:08:48Z"
    message: ""
    observedGeneration: 1
    reason: Stored
    status: "True"
    type: ArtifactsStored
  gateway: rote-system/rote-gateway
  message: 'step 6 "Place the order": Run purchase-e3b0c44298 has done this'
  mode: Replay
  observedGeneration: 1
  outcome: AlreadyDone
  output:
    total: 24
  phase: Succeeded
  recoveries:
    agent: 0
    model: 0
    selector: 0
  runner:
    claimTime: "2027-01-04T15:08:46Z"
    committed: true
    deadline: "2027-01-04T15:23:46Z"
    done: true
    nonceDigest: 4fedcde2740f7abc3f96c85df54076bb811d575ae0b8fa466705f335dca96105
    pod: purchase-jwwr5-8076c0-1-9cwf6
    podUID: 969827bb-56be-4675-bb8e-e8e1cb512ef2
    source: sha256:da98ca5d16d701bf48f36fb39ff380bfd8496f9deed8d3d5eef7fcb5ebb483dd
  script:
    digest: sha256:b388ae6d53df2b0d989bb4c66d75b183009b7d644148734229ba703f938dd93b
    name: purchase-b388ae6d53
  startTime: "2027-01-04T15:08:46Z"
  usage:
    inputTokens: 0
    modelCalls: 0
    outputTokens: 0
