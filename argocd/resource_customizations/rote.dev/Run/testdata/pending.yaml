apiVersion: rote.dev/v1alpha1
kind: Run
metadata:
  creationTimestamp: "2027-01-04T15:08:49Z"
  generation: 1
  name: orphan
  namespace: billing
  resourceVersion: "2285"
  uid: da1dc2b5-e8a1-4157-943d-babb97922019
spec:
  automationRef:
    name: absent
  inputs: []
status:
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:49Z"
    message: there is no Automation "absent" in the namespace billing; create it,
      or create a Run that names another
    observedGeneration: 1
    reason: AutomationNotFound
    status: "False"
    type: Resolved
  - lastTransitionTime: "2027-01-04T15:08:49Z"
    message: there is no Automation "absent" in the namespace billing; create it,
      or create a Run that names another
    observedGeneration: 1
    reason: AutomationNotFound
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-04T15:08:49Z"
    message: there is no Automation "absent" in the namespace billing; create it,
      or create a Run that names another
    observedGeneration: 1
    reason: AutomationNotFound
    status: "True"
    type: Reconciling
  message: there is no Automation "absent" in the namespace billing; create it,
    or create a Run that names another
  observedGeneration: 1
  phase: Pending
  reason: AutomationNotFound
