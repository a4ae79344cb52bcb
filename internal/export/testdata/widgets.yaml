inputs: [{name: id}]
steps:
- {action: goto, value: "$SITE/widgets"}
- {action: hover, target: {text: Profile}, alternatives: [{xpath: "//body/p[1]"}]}
- {action: click, target: {css: "[data-id='{{ id }}']"}, count: 2, modifiers: [Shift]}
- {action: drag, target: {text: Card}, to: {role: list, name: Done}}
- {action: select, target: {label: Size}, value: large}
- {action: fill, target: {label: Code}, value: "4711"}
- {action: assert, target: {label: Code}, expect: {value: "4711"}}
- {action: assert, target: {label: Agreed}, expect: {checked: true}}
- {action: scroll, target: {role: region, name: Terms}}
- {action: newTab, opensTab: other, value: "$SITE/thanks"}
- {action: goto, tab: other, value: /help}
- {action: back, tab: other}
- {action: reload, tab: other}
- {action: extract, tab: other, target: {role: heading}, saveAs: heading}
- {action: goto, value: "/do/heading?is={{ heading }}"}
- {action: download, value: /report.csv, saveAs: report}
