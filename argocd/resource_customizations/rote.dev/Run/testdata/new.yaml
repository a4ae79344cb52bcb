apiVersion: rote.dev/v1alpha1
kind: Run
metadata:
  creationTimestamp: "2027-01-04T15:08:28Z"
  generateName: invoices-
  generation: 1
  name: invoices-2zhrs
  namespace: billing
  ownerReferences:
  - apiVersion: rote.dev/v1alpha1
    kind: Automation
    name: invoices
    uid: a180c570-534a-4c08-ae53-4976bac730a7
  resourceVersion: "2001"
  uid: f3420b08-0907-4165-85a5-b710389fb832
spec:
  automationRef:
    name: invoices
status:
  observedGeneration: -1
