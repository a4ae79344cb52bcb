apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  creationTimestamp: "2027-01-04T15:08:48Z"
  generation: 1
  name: broken
  namespace: billing
  resourceVersion: "2281"
  uid: aaef99fb-ef54-4586-9ffe-9ab69dd26dda
spec:
  prompt: '{{ absent }}'
  url: http://127.0.0.1:8080
status:
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:48Z"
    message: 'Automation "broken": spec.prompt: Invalid value: "absent" is not declared,
      and nor is any other input; add it to inputs'
    observedGeneration: 1
    reason: InvalidSpec
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-04T15:08:48Z"
    message: 'Automation "broken": spec.prompt: Invalid value: "absent" is not declared,
      and nor is any other input; add it to inputs'
    observedGeneration: 1
    reason: InvalidSpec
    status: "True"
    type: Stalled
  observedGeneration: 1
