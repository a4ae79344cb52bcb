version: "2"

run:
  build-tags: [e2e]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]

linters:
  default: none
  enable:
    - bodyclose
    - depguard
    - errcheck
    - errorlint
    - gocritic
    - govet
    - ineffassign
    - misspell
    - nolintlint
    - revive
    - staticcheck
    - unconvert
    - unparam
    - unused
  exclusions:
    presets: [std-error-handling]
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layout of docs/architecture.md. Imports point down it, never up. A test may reach
    # further, to set up the real thing on the other side.
    depguard:
      rules:
        api:
          files: ["${config-path}/api/**", "!$test"]
          list-mode: strict
          allow: [$gostd, k8s.io/apimachinery]
        origin:
          files: ["${config-path}/internal/origin/**", "!$test"]
          list-mode: lax
          allow:
            - rote.dev/rote/api
          deny:
            - {pkg: rote.dev/rote/, desc: imports point down the layout}
            - {pkg: k8s.io/client-go, desc: only the controllers and the SDK talk to a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the controllers and the SDK talk to a cluster}
        live:
          files: ["${config-path}/internal/live/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/coder/websocket]
        itemlist:
          files: ["${config-path}/internal/itemlist/**", "!$test"]
          list-mode: strict
          allow: [$gostd, golang.org/x/text]
        extract:
          files: ["${config-path}/internal/extract/**", "!$test"]
          list-mode: strict
          allow: [$gostd, golang.org/x/text, rote.dev/rote/api, rote.dev/rote/internal/extract]
        storage:
          files: ["${config-path}/internal/secret/**", "${config-path}/internal/blob/**", "${config-path}/internal/trace/**", "!$test"]
          list-mode: lax
          allow:
            - rote.dev/rote/api
            - rote.dev/rote/internal/origin
            - rote.dev/rote/internal/secret
            - rote.dev/rote/internal/blob
            - rote.dev/rote/internal/trace
          deny:
            - {pkg: rote.dev/rote/, desc: imports point down the layout}
            - {pkg: k8s.io/client-go, desc: only the controllers and the SDK talk to a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the controllers and the SDK talk to a cluster}
        script:
          files: ["${config-path}/internal/script/**", "!$test"]
          list-mode: lax
          allow:
            - rote.dev/rote/api
            - rote.dev/rote/internal/origin
            - rote.dev/rote/internal/secret
            - rote.dev/rote/internal/blob
            - rote.dev/rote/internal/trace
            - rote.dev/rote/internal/extract
            - rote.dev/rote/internal/script
          deny:
            - {pkg: rote.dev/rote/, desc: imports point down the layout}
            - {pkg: k8s.io/client-go, desc: only the controllers and the SDK talk to a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the controllers and the SDK talk to a cluster}
        protocol:
          files: ["${config-path}/internal/protocol/**", "!$test"]
          list-mode: lax
          allow:
            - rote.dev/rote/api
            - rote.dev/rote/internal/origin
            - rote.dev/rote/internal/secret
            - rote.dev/rote/internal/blob
            - rote.dev/rote/internal/trace
            - rote.dev/rote/internal/script
            - rote.dev/rote/internal/protocol
            - rote.dev/rote/internal/totp
          deny:
            - {pkg: rote.dev/rote/, desc: imports point down the layout}
            - {pkg: k8s.io/client-go, desc: only the controllers and the SDK talk to a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the controllers and the SDK talk to a cluster}
        plan:
          files: ["${config-path}/internal/plan/**", "!$test"]
          list-mode: lax
          allow:
            - rote.dev/rote/api
            - rote.dev/rote/internal/origin
            - rote.dev/rote/internal/secret
            - rote.dev/rote/internal/blob
            - rote.dev/rote/internal/trace
            - rote.dev/rote/internal/script
            - rote.dev/rote/internal/protocol
            - rote.dev/rote/internal/totp
            - rote.dev/rote/internal/itemlist
            - rote.dev/rote/internal/plan
          deny:
            - {pkg: rote.dev/rote/, desc: imports point down the layout}
            - {pkg: k8s.io/client-go, desc: only the controllers and the SDK talk to a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the controllers and the SDK talk to a cluster}
        memory:
          files: ["${config-path}/internal/ledger/**", "${config-path}/internal/signin/**", "${config-path}/internal/previous/**", "${config-path}/internal/webhook/**", "!$test"]
          list-mode: lax
          allow:
            - rote.dev/rote/api
            - rote.dev/rote/internal/blob
            - rote.dev/rote/internal/script
            - rote.dev/rote/internal/protocol
            - rote.dev/rote/internal/totp
            - rote.dev/rote/internal/plan
          deny:
            - {pkg: rote.dev/rote/, desc: imports point down the layout}
            - {pkg: k8s.io/client-go, desc: only the controllers and the SDK talk to a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the controllers and the SDK talk to a cluster}
        model:
          files: ["${config-path}/internal/model/**", "!$test"]
          list-mode: lax
          allow:
            - rote.dev/rote/api
            - rote.dev/rote/internal/origin
            - rote.dev/rote/internal/secret
            - rote.dev/rote/internal/blob
            - rote.dev/rote/internal/trace
            - rote.dev/rote/internal/script
            - rote.dev/rote/internal/protocol
            - rote.dev/rote/internal/totp
            - rote.dev/rote/internal/plan
            - rote.dev/rote/internal/model
          deny:
            - {pkg: rote.dev/rote/, desc: imports point down the layout}
            - {pkg: k8s.io/client-go, desc: only the controllers and the SDK talk to a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the controllers and the SDK talk to a cluster}
        adapters:
          files: ["${config-path}/internal/browser/**", "${config-path}/internal/manifest/**", "${config-path}/internal/recording/**", "${config-path}/internal/export/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: rote.dev/rote/runner, desc: imports point down the layout}
            - {pkg: rote.dev/rote/controllers, desc: imports point down the layout}
            - {pkg: rote.dev/rote/sdk, desc: imports point down the layout}
            - {pkg: rote.dev/rote/internal/cli, desc: imports point down the layout}
            - {pkg: rote.dev/rote/internal/viewer, desc: imports point down the layout}
            - {pkg: rote.dev/rote/internal/demo, desc: imports point down the layout}
            - {pkg: k8s.io/client-go, desc: only the controllers and the SDK talk to a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the controllers and the SDK talk to a cluster}
        runner:
          files: ["${config-path}/runner/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: rote.dev/rote/controllers, desc: imports point down the layout}
            - {pkg: rote.dev/rote/sdk, desc: imports point down the layout}
            - {pkg: rote.dev/rote/internal/cli, desc: imports point down the layout}
            - {pkg: rote.dev/rote/internal/viewer, desc: imports point down the layout}
            - {pkg: rote.dev/rote/internal/demo, desc: imports point down the layout}
            - {pkg: k8s.io/client-go, desc: only the controllers and the SDK talk to a cluster}
            - {pkg: sigs.k8s.io/controller-runtime, desc: only the controllers and the SDK talk to a cluster}
        rungs:
          files: ["${config-path}/runner/internal/act/**", "${config-path}/runner/internal/replay/**", "${config-path}/runner/internal/agent/**", "${config-path}/runner/internal/heal/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: rote.dev/rote/runner/internal/replay, desc: runner alone joins the interpreter to the explorer and to repair}
            - {pkg: rote.dev/rote/runner/internal/agent, desc: runner alone joins the interpreter to the explorer and to repair}
            - {pkg: rote.dev/rote/runner/internal/heal, desc: runner alone joins the interpreter to the explorer and to repair}
        controllers:
          files: ["${config-path}/controllers/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: rote.dev/rote/runner, desc: the manager runs no browser and calls no model}
            - {pkg: rote.dev/rote/internal/browser, desc: the manager runs no browser and calls no model}
            - {pkg: rote.dev/rote/internal/model, desc: the manager runs no browser and calls no model}
            - {pkg: rote.dev/rote/sdk, desc: imports point down the layout}
            - {pkg: rote.dev/rote/internal/cli, desc: imports point down the layout}
            - {pkg: rote.dev/rote/internal/viewer, desc: imports point down the layout}
        sdk:
          files: ["${config-path}/sdk/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: rote.dev/rote/internal/cli, desc: imports point down the layout}
            - {pkg: rote.dev/rote/internal/viewer, desc: imports point down the layout}
