apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  creationTimestamp: "2027-01-04T15:08:47Z"
  generation: 1
  name: broken
  namespace: billing
  resourceVersion: "2265"
  uid: 5c7d28a6-220d-4986-b012-d4d45ddf1701
spec:
  steps:
  - action: call
    block: absent
status:
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:47Z"
    message: 'spec.steps[0].block: Invalid value: there is no block "absent"; add
      it to spec.blocks, which has:  (step 1)'
    observedGeneration: 1
    reason: InvalidScript
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-04T15:08:47Z"
    message: 'spec.steps[0].block: Invalid value: there is no block "absent"; add
      it to spec.blocks, which has:  (step 1)'
    observedGeneration: 1
    reason: InvalidScript
    status: "True"
    type: Stalled
  digest: sha256:aa9099bbb4b00c9b15394545967b31092592fc3eb04aa3690371921f8050b5e7
  observedGeneration: 1
  steps: 1
