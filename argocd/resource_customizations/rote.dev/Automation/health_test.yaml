tests:
- inputPath: testdata/no-secret.yaml
  healthStatus:
    status: Progressing
    message: |-
      input "username": there is no Secret "portal"; create it beside the Automation, with the annotation rote.dev/origins
- inputPath: testdata/edited.yaml
  healthStatus:
    status: Progressing
    message: |-
      Waiting for Rote's manager
- inputPath: testdata/ready.yaml
  healthStatus:
    status: Healthy
    message: |-
      Runs replay Script "invoices"
- inputPath: testdata/suspended.yaml
  healthStatus:
    status: Healthy
    message: |-
      Suspended. Runs replay Script "invoices"
- inputPath: testdata/invalid.yaml
  healthStatus:
    status: Degraded
    message: |-
      Automation "broken": spec.prompt: Invalid value: "absent" is not declared, and nor is any other input; add it to inputs
