apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  creationTimestamp: "2027-01-04T15:08:47Z"
  generation: 1
  name: broken
  namespace: billing
  resourceVersion: "2264"
  uid: 5c7d28a6-220d-4986-b012-d4d45ddf1701
spec:
  steps:
  - action: call
    block: absent
status:
  observedGeneration: -1
