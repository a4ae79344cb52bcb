# The first Run explores with the model in the Secret rote-model. Later Runs replay what it learned.
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  name: invoices
spec:
  url: https://portal.example/login
  prompt: Sign in as {{ username }} with {{ password }} and download the invoice for {{ month }}.
  inputs:
  - {name: month, value: "2026-12"}
  - {name: username, valueFrom: {secretKeyRef: {name: portal, key: username}}}
  - {name: password, valueFrom: {secretKeyRef: {name: portal, key: password}}}
