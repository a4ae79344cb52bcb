apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  creationTimestamp: "2027-01-04T15:08:00Z"
  generation: 2
  name: invoices
  namespace: billing
  resourceVersion: "1871"
  uid: a180c570-534a-4c08-ae53-4976bac730a7
spec:
  inputs:
  - name: month
    value: 2026-12
  - name: username
    valueFrom:
      secretKeyRef:
        key: username
        name: portal
  - name: password
    valueFrom:
      secretKeyRef:
        key: password
        name: portal
  prompt: Sign in as {{ username }} with {{ password }} and download the invoice for
    {{ month }}.
  scriptRef:
    name: invoices
  timeout: 10m
  url: http://127.0.0.1:8080/login
status:
  activeScript:
    digest: sha256:71791037edc32e0d9764c057be0991cbcd802ea264c2047ea97bed4ce4812dee
    name: invoices
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:09Z"
    message: Runs replay Script "invoices"
    observedGeneration: 2
    reason: ScriptReady
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T15:08:00Z"
    message: Runs replay Script "invoices" as it is written
    observedGeneration: 2
    reason: InSync
    status: "False"
    type: Drifted
  lastRun:
    name: invoices-e3b0c44298
    phase: Pending
    uid: f63e768c-e568-4793-b7de-807645c2a72b
  lastTrigger: ""
  observedGeneration: 2
  source: sha256:256742565c8c69c95a8f2ce118608d33d075d64336586d69bf40c5d1537de148
