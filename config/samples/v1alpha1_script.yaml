# The same flow, written by hand. An Automation with `scriptRef: {name: invoices}` needs no model.
apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  name: invoices
spec:
  inputs: [{name: username, secret: true}, {name: password, secret: true}, {name: month}]
  steps:
  - {action: goto, value: "https://portal.example/login"}
  - {action: fill, intent: Enter the user name, target: {label: Username}, value: "{{ username }}"}
  - {action: fill, intent: Enter the password, target: {label: Password}, value: "{{ password }}"}
  - {action: click, intent: Sign in, target: {role: button, name: Sign in}}
  - action: download
    intent: Download the invoice for {{ month }}
    target: {role: link, name: PDF, within: [{role: row, hasText: "{{ month }}"}]}
