# Signs in, and downloads one month's invoice. It needs secret.yaml.
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  name: invoices
spec:
  url: http://127.0.0.1:8080/login
  # Beside a Script, the prompt serves repair. Remove scriptRef to have a model work the flow out from it.
  prompt: Sign in as {{ username }} with {{ password }} and download the invoice for {{ month }}.
  scriptRef: {name: invoices}
  inputs:
  - {name: month, value: "2026-12"}
  - {name: username, valueFrom: {secretKeyRef: {name: portal, key: username}}}
  - {name: password, valueFrom: {secretKeyRef: {name: portal, key: password}}}
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  name: invoices
spec:
  inputs: [{name: username, secret: true}, {name: password, secret: true}, {name: month}]
  steps:
  - {action: goto, value: "http://127.0.0.1:8080/login"}
  - {action: fill, intent: Enter the user name, target: {label: Username}, value: "{{ username }}"}
  - {action: fill, intent: Enter the password, target: {label: Password}, value: "{{ password }}"}
  - {action: click, intent: Sign in, target: {role: button, name: Sign in}}
  - action: download
    intent: Download the invoice for {{ month }}
    target: {role: link, name: PDF, within: [{role: row, hasText: "{{ month }}"}]}
