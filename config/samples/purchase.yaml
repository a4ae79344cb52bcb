# Buys one product: only up to a price, only when a person says yes, and only once for each purchase order.
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  name: purchase
spec:
  scriptRef: {name: purchase}
  inputs:
  - {name: order, value: PO-1001}
  - {name: product, value: Plug-in meter}
  - {name: limit, json: 50}
  outcomes:
  - {code: TooExpensive, description: the total is above the limit, result: Failed}
  policy: {approval: Ask}
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  name: purchase
spec:
  inputs: [{name: order}, {name: product}, {name: limit}]
  steps:
  - {action: goto, value: "http://127.0.0.1:8080/shop"}
  - action: click
    intent: Choose {{ product }}
    target: {role: link, name: Choose, within: [{role: row, hasText: "{{ product }}"}]}
  - {action: fill, intent: Enter the address, target: {label: Address}, value: 14 Foundry Lane}
  - {action: extract, intent: Read the total, target: {testId: total}, fields: [{name: total, type: money}]}
  - action: assert
    intent: Keep to the limit
    that: total <= limit
    outcome: TooExpensive
    message: the total is {{ total }}, and the limit is {{ limit }}
  - action: click
    intent: Place the order
    target: {role: button, name: Place order}
    risk: approval
    once: "{{ order }}"
  - {action: assert, intent: See the confirmation, target: {role: heading, name: Thank you}, expect: {visible: true}}
