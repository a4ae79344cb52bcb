# Applies for a parking permit. The council asks a resident and a business different questions.
apiVersion: rote.dev/v1alpha1
kind: Automation
metadata:
  name: permit
spec:
  scriptRef: {name: permit}
  inputs:
  - {name: applicant, value: resident, schema: {enum: [resident, business]}}
  - {name: plate, value: LK26 ROT}
  # For a resident.
  - {name: street, value: Foundry Lane}
  # For a business.
  - {name: company, value: "04821137"}
  - {name: loading, json: true}
  policy:
    # The council is made up, so its form needs no person's approval.
    approval: Allow
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata:
  name: permit
spec:
  inputs: [{name: applicant}, {name: plate}, {name: street}, {name: company}, {name: loading}]
  steps:
  - {action: goto, value: "http://127.0.0.1:8080/permit"}
  - {action: check, intent: Say who applies, target: {role: radio, name: "A {{ applicant }}"}}
  - {action: click, intent: Go to the questions, target: {role: button, name: Continue}}
  - {action: call, block: resident, when: applicant == "resident"}
  - {action: call, block: business, when: applicant == "business"}
  - {action: fill, intent: Enter the number plate, target: {label: Number plate}, value: "{{ plate }}"}
  - {action: check, intent: Make the declaration, target: {label: These answers are true}}
  - {action: click, intent: Send the application, target: {role: button, name: Send application}, risk: approval}
  - action: extract
    intent: Read the receipt
    target: {role: status}
    fields:
    - {name: reference, pattern: 'reference is ([A-Z]-\d+)'}
    - {name: fee, pattern: 'fee is (\$[\d.]*\d)', type: money}
  blocks:
  - name: resident
    steps:
    - {action: select, intent: Choose the street, target: {label: Street}, value: "{{ street }}"}
  - name: business
    steps:
    - {action: fill, intent: Enter the company number, target: {label: Company number}, value: "{{ company }}"}
    - {action: check, intent: Ask for loading bays, target: {label: Also for loading bays}, when: loading}
