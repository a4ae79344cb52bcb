apiVersion: rote.dev/v1alpha1
kind: Run
metadata:
  creationTimestamp: "2027-01-04T15:08:49Z"
  generation: 2
  name: orphan
  namespace: billing
  resourceVersion: "2294"
  uid: da1dc2b5-e8a1-4157-943d-babb97922019
spec:
  automationRef:
    name: absent
  cancel: true
  inputs: []
status:
  completionTime: "2027-01-04T15:08:50Z"
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:49Z"
    message: there is no Automation "absent" in the namespace billing; create it,
      or create a Run that names another
    observedGeneration: 2
    reason: AutomationNotFound
    status: "False"
    type: Resolved
  - lastTransitionTime: "2027-01-04T15:08:49Z"
    message: the Run was cancelled while it was pending
    observedGeneration: 2
    reason: Cancelled
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-04T15:08:50Z"
    message: the Run was cancelled while it was pending
    observedGeneration: 2
    reason: Cancelled
    status: "True"
    type: Stalled
  message: the Run was cancelled while it was pending
  observedGeneration: 2
  phase: Cancelled
  reason: Cancelled
