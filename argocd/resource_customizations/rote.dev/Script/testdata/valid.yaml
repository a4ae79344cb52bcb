apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  creationTimestamp: "2027-01-04T15:08:00Z"
  generation: 1
  name: invoices
  namespace: billing
  resourceVersion: "1718"
  uid: 3c9b65a9-c270-42da-b85f-eb002a70517b
spec:
  inputs:
  - name: username
    secret: true
  - name: password
    secret: true
  - name: month
  steps:
  - action: goto
    value: http://127.0.0.1:8080/login
  - action: fill
    intent: Enter the user name
    target:
      label: Username
    value: '{{ username }}'
  - action: fill
    intent: Enter the password
    target:
      label: Password
    value: '{{ password }}'
  - action: click
    intent: Sign in
    target:
      name: Sign in
      role: button
  - action: download
    intent: Download the invoice for {{ month }}
    target:
      name: PDF
      role: link
      within:
      - hasText: '{{ month }}'
        role: row
status:
  conditions:
  - lastTransitionTime: "2027-01-04T15:08:00Z"
    message: the Script is valid
    observedGeneration: 1
    reason: Valid
    status: "True"
    type: Ready
  digest: sha256:71791037edc32e0d9764c057be0991cbcd802ea264c2047ea97bed4ce4812dee
  observedGeneration: 1
  steps: 5
