inputs: [{name: first}]
steps:
- {action: goto, value: "$SITE/invoices"}
- {action: click, target: {role: button, name: Pay, within: [{role: row, hasText: "{{ first }}"}]}}
- {action: paginate, target: {role: link, name: Next}, block: page}
- {action: forEach, over: "rows.filter(r, r.total > 21).map(r, r.id)", as: id, block: report}
- {action: goto, value: /feed}
- {action: paginate, target: {role: button, name: Load more}, block: feed}
- {action: extract, target: {role: listitem, nth: -2}, saveAs: penultimate}
blocks:
- name: page
  steps:
  - action: extract
    target: {role: row}
    all: true
    saveAs: rows
    fields:
    - {name: id, target: {role: cell, nth: 0}}
    - {name: total, target: {css: .total}, type: number}
    - {name: late, pattern: "(Over)due", optional: true}
  - {action: forEach, target: {role: row}, as: row, block: pay, saveAs: payments}
- name: pay
  steps:
  - {action: extract, target: {role: cell, nth: 0, within: [{ref: row}]}, saveAs: paid}
  - {action: click, target: {role: button, name: Pay, within: [{ref: row}]}}
  - {action: assert, target: {role: row, hasText: "{{ paid }}"}, expect: {count: 0}}
- name: report
  steps:
  - {action: goto, value: "/do/report?id={{ id }}"}
- name: feed
  steps:
  - {action: extract, target: {role: listitem}, all: true, saveAs: entries}
