tests:
- inputPath: testdata/new.yaml
  healthStatus:
    status: Progressing
    message: |-
      Waiting for Rote's manager
- inputPath: testdata/valid.yaml
  healthStatus:
    status: Healthy
    message: |-
      the Script is valid
- inputPath: testdata/invalid.yaml
  healthStatus:
    status: Degraded
    message: |-
      spec.steps[0].block: Invalid value: there is no block "absent"; add it to spec.blocks, which has:  (step 1)
