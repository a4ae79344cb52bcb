inputs: [{name: kind}]
steps:
- {action: goto, value: "$SITE/form"}
- {action: click, target: {text: Late offer}, optional: true}
- {action: click, target: {text: No such offer}, optional: true}
- {action: finish, outcome: Closed, whenVisible: {text: Closed today}}
- {action: call, block: company, when: "kind == 'llc'"}
- {action: uncheck, target: {label: News}, when: "kind != 'llc'", whenVisible: {label: State}}
- {action: assert, that: "kind != 'none'", outcome: Closed}
- {action: click, target: {role: button, name: Send}}
- {action: assert, target: {text: Thank you}, expect: {visible: true}, when: "kind != 'unproven'"}
blocks:
- name: company
  steps:
  - {action: fill, target: {label: Company}, value: "Åcme {{ kind }}"}
  - {action: fill, target: {label: State}, value: west virginia}
  - {action: check, target: {label: Paperless}}
