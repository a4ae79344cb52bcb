apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  name: invoices-scripted
spec:
  inputs:
  - {name: month}
  - {name: username, secret: true}
  - {name: password, secret: true}
  steps:
  - action: goto
    intent: Open the portal
    value: http://127.0.0.1:8080/login
  - action: fill
    intent: Enter the user name
    target: {label: Username}
    value: "{{ username }}"
  - action: fill
    intent: Enter the password
    target: {label: Password}
    value: "{{ password }}"
  - action: click
    intent: Sign in
    target: {role: button, name: Sign in}
  - action: assert
    intent: See the invoices
    target: {role: heading, name: Invoices}
    expect: {visible: true}
  - action: download
    intent: Download the invoice for {{ month }}
    target: {role: link, name: PDF, within: [{role: row, hasText: "{{ month }}"}]}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  name: invoices-scripted
spec:
  scriptRef: {name: invoices-scripted}
  inputs:
  - {name: month, value: "2026-12"}
  - {name: username, valueFrom: {secretKeyRef: {name: portal, key: username}}}
  - {name: password, valueFrom: {secretKeyRef: {name: portal, key: password}}}
