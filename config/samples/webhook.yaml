# Reads the table of invoices as typed values, and posts those that are due to a webhook. It needs secret.yaml.
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  name: due
spec:
  scriptRef: {name: due}
  inputs:
  - {name: username, valueFrom: {secretKeyRef: {name: portal, key: username}}}
  - {name: password, valueFrom: {secretKeyRef: {name: portal, key: password}}}
  webhook:
    url: http://127.0.0.1:8080/hooks
    signingSecretRef: {name: hook, key: key}
---
apiVersion: v1
kind: Secret
metadata:
  name: hook
  annotations:
    rote.dev/origins: http://127.0.0.1:8080
stringData:
  # The portal's receiver knows this key. Make your own with: echo "whsec_$(openssl rand -base64 32)"
  key: whsec_YS1rZXktZm9yLXRoZS1zYW1wbGUtcG9ydGFsLW9ubHk=
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  name: due
spec:
  inputs: [{name: username, secret: true}, {name: password, secret: true}]
  steps:
  - {action: goto, value: "http://127.0.0.1:8080/login"}
  - {action: fill, intent: Enter the user name, target: {label: Username}, value: "{{ username }}"}
  - {action: fill, intent: Enter the password, target: {label: Password}, value: "{{ password }}"}
  - {action: click, intent: Sign in, target: {role: button, name: Sign in}}
  - action: extract
    intent: Read the invoices
    target: {css: tbody tr}
    all: true
    saveAs: invoices
    fields:
    - {name: number, target: {role: cell, nth: 1}}
    - {name: issued, target: {role: cell, nth: 2}, type: date}
    - {name: total, target: {role: cell, nth: 4}, type: money}
    - {name: status, target: {role: cell, nth: 5}}
  output: '{"read": size(invoices), "due": invoices.filter(i, i.status == "Due")}'
