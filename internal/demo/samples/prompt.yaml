apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  name: invoices
spec:
  url: http://127.0.0.1:8080/login
  prompt: Sign in as {{ username }} with {{ password }} and download the invoice for {{ month }}.
  inputs:
  - {name: month, value: "2026-12"}
  - {name: username, valueFrom: {secretKeyRef: {name: portal, key: username}}}
  - {name: password, valueFrom: {secretKeyRef: {name: portal, key: password}}}
