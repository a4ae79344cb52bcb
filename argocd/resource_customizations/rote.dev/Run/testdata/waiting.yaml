apiVersion: rote.dev/v1alpha1
kind: Run
metadata:
  creationTimestamp: "2027-01-04T15:08:00Z"
  generation: 1
  labels:
    rote.dev/automation: purchase
  name: purchase-e3b0c44298
  namespace: billing
  ownerReferences:
  - apiVersion: rote.dev/v1alpha1
    blockOwnerDeletion: true
    controller: true
    kind: Automation
    name: purchase
    uid: d9c564a6-9e53-4e0b-bb12-4a948982a625
  resourceVersion: "1851"
  uid: 74623fff-14c4-4a0a-9b16-c526b8b0483c
spec:
  automationRef:
    name: purchase
status:
  attempt:
    creationTime: "2027-01-04T15:08:00Z"
    job: purchase-e3b0c44298-34c6ba-1
    number: 1
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:00Z"
    message: ""
    observedGeneration: 1
    reason: Resolved
    status: "True"
    type: Resolved
  - lastTransitionTime: "2027-01-04T15:08:00Z"
    message: step 6 "Place the order" is about to click button "Place order" on http://127.0.0.1:8080/shop/meter.
      It needs approval, since the step says so. The page shows {"total":24}.
    observedGeneration: 1
    reason: ApprovalRequired
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-04T15:08:00Z"
    message: step 6 "Place the order" is about to click button "Place order" on http://127.0.0.1:8080/shop/meter.
      It needs approval, since the step says so. The page shows {"total":24}.
    observedGeneration: 1
    reason: ApprovalRequired
    status: "True"
    type: Reconciling
  gateway: rote-system/rote-gateway
  message: step 6 "Place the order" is about to click button "Place order" on http://127.0.0.1:8080/shop/meter.
    It needs approval, since the step says so. The page shows {"total":24}.
  mode: Replay
  observedGeneration: 1
  phase: Waiting
  reason: ApprovalRequired
  runner:
    claimTime: "2027-01-04T15:08:02Z"
    committed: true
    deadline: "2027-01-04T16:23:02Z"
    nonceDigest: 3d12115fa142a2bdf689715469ae76dc57222a9a0e8345b5f411e61010202432
    pod: purchase-e3b0c44298-34c6ba-1-tcpw2
    podUID: e8c27a38-5643-4702-8eec-b47ac23374c3
    progress: 'step 6 of 7: Place the order'
    question:
      approval: true
      id: 5d1f0c6b7a9e2f43
      message: step 6 "Place the order" is about to click button "Place order" on
        http://127.0.0.1:8080/shop/meter. It needs approval, since the step says
        so. The page shows {"total":24}.
      screenshot: s3://rote/runs/billing/purchase/74623fff-14c4-4a0a-9b16-c526b8b0483c/waiting/1-1.jpg
      until: "2027-01-04T16:08:09Z"
    source: sha256:da98ca5d16d701bf48f36fb39ff380bfd8496f9deed8d3d5eef7fcb5ebb483dd
    usage:
      inputTokens: 0
      modelCalls: 0
      outputTokens: 0
  script:
    digest: sha256:67f65bdee000b0f846f1df7e5584dd80f13371f007bf80044fa4e25dbdb6f59a
    name: purchase
  startTime: "2027-01-04T15:08:02Z"
  usage:
    inputTokens: 0
    modelCalls: 0
    outputTokens: 0
  waiting:
    approval: true
    id: 5d1f0c6b7a9e2f43
    message: step 6 "Place the order" is about to click button "Place order" on http://127.0.0.1:8080/shop/meter.
      It needs approval, since the step says so. The page shows {"total":24}.
    screenshot: s3://rote/runs/billing/purchase/74623fff-14c4-4a0a-9b16-c526b8b0483c/waiting/1-1.jpg
    until: "2027-01-04T16:08:09Z"
