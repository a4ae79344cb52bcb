apiVersion: rote.dev/v1alpha1
kind: Automation
metadata: {name: gitea}
spec:
  scriptRef: {name: gitea}
  policy: {approval: Allow}
  inputs:
  - {name: totals, valueFrom: {file: {path: totals.csv}}}
---
apiVersion: rote.dev/v1alpha1
kind: Script
metadata: {name: gitea}
spec:
  inputs: [{name: site}, {name: password, secret: true}, {name: repository}, {name: totals}]
  steps:
  - {action: goto, value: "{{ site }}/user/login"}
  - {action: fill, target: {label: Username or Email Address}, value: kim}
  - {action: fill, target: {label: Password}, value: "{{ password }}"}
  - {action: click, target: {role: button, name: Sign In}}
  - {action: click, target: {label: "Create…"}}
  - {action: click, target: {role: menuitem, name: New Repository}}
  - {action: fill, target: {label: Repository Name}, value: "{{ repository }}"}
  - {action: select, target: {role: combobox, within: [{css: .inline.field, hasText: Select a license file}]}, value: MIT}
  - {action: check, target: {label: "Initialize Repository (Adds .gitignore, License and README)"}}
  - {action: click, target: {role: button, name: Create Repository}}
  - {action: click, target: {text: Add File}}
  - {action: click, target: {text: Upload File}}
  - {action: upload, target: {role: button, name: Drop files or click here to upload.}, value: "{{ totals }}"}
  - {action: click, target: {role: button, name: Commit Changes}}
  - {action: extract, target: {css: "#repo-files-table .repo-file-cell.name"}, all: true, min: 3, saveAs: files}
