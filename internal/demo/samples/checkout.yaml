apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  name: checkout
spec:
  inputs:
  - {name: product}
  - {name: voucher}
  - {name: total}
  steps:
  - action: goto
    intent: Open the shop
    value: http://127.0.0.1:8080/shop
  - action: click
    intent: Choose {{ product }}
    target: {role: link, name: Choose, within: [{role: row, hasText: "{{ product }}"}]}
  - action: fill
    intent: Enter the address
    target: {label: Address}
    value: 14 Foundry Lane
  - action: select
    intent: Choose the speed
    target: {label: Speed}
    value: Next working day
  - action: fill
    intent: Enter the voucher
    target: {label: Voucher}
    value: "{{ voucher }}"
  - action: click
    intent: Apply the voucher
    target: {role: button, name: Apply}
  - action: assert
    intent: Check the total before paying
    target: {testId: total}
    expect: {text: "{{ total }}"}
    timeout: 1s
  - action: click
    intent: Place the order
    target: {role: button, name: Place order}
  - action: assert
    intent: See the confirmation
    target: {role: heading, name: Thank you}
    expect: {visible: true}
---
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  name: checkout
spec:
  scriptRef: {name: checkout}
  inputs:
  - {name: product, value: Workshop lamps}
  - {name: voucher, value: WINTER20}
  - {name: total, value: $86.40}
  policy:
    # The shop is made up, so its orders need no person's approval.
    approval: Allow
