inputs: [{name: user}, {name: password, secret: true}, {name: note}]
steps:
- {action: goto, value: "$SITE/login"}
- {action: fill, intent: "Enter \"\"\" the\nuser \\", target: {label: user}, value: "{{ user }}"}
- {action: fill, target: {label: Password}, value: "{{ password }}"}
- {action: click, intent: Sign in, target: {role: button, name: Sign in}}
- {action: assert, expect: {url: /home, title: Home}}
- {action: click, target: {text: Add note}, dialog: {accept: true, text: "{a} {{ note }}"}}
- {action: click, target: {role: button, name: "^wi/?pe$|^Wipe", match: regex}, dialog: {accept: false}}
- {action: fill, target: {placeholder: Holder, within: [{title: Card}]}, value: "{{ user.upperAscii() }}"}
- {action: press, target: {placeholder: Holder, within: [{css: iframe}]}, value: Tab}
- {action: click, target: {role: link, name: Help}, opensTab: help}
- {action: click, tab: help, target: {role: button, name: elpf, match: contains}}
- {action: closeTab, tab: help}
- {action: extract, fields: [{name: total, type: money}], target: {testId: total}}
- {action: download, target: {role: link, name: Report}, fileName: "{{ user }}.csv", saveAs: report}
- {action: goto, value: "/do/{{ note }}?q={{ note }}&total={{ total * 1.1 }}"}
- {action: goto, value: /form}
- {action: upload, target: {label: Receipt}, value: "{{ report }}"}
- {action: click, target: {role: button, name: Send}}
- {action: assert, target: {role: heading}, expect: {text: thank  you}}
blocks:
- {name: cookies, steps: [{action: click, target: {role: button, name: Got it}}]}
interrupts:
- {target: {text: We use cookies, match: contains}, block: cookies}
