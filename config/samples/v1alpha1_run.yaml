apiVersion: rote.dev/v1alpha1
kind: Run
metadata:
  name: invoices-november
spec:
  automationRef: {name: invoices}
  inputs:
  - {name: month, value: "2026-11"}
