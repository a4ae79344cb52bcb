discoveryTests:
- inputPath: ../testdata/new.yaml
  result:
  - {name: approve, disabled: true, displayName: Approve, iconClass: fa fa-fw fa-check, params: [{name: id}]}
- inputPath: ../testdata/waiting.yaml
  result:
  - {name: approve, disabled: false, displayName: Approve, iconClass: fa fa-fw fa-check, params: [{name: id}]}
- inputPath: ../testdata/succeeded.yaml
  result:
  - {name: approve, disabled: true, displayName: Approve, iconClass: fa fa-fw fa-check, params: [{name: id}]}
actionTests:
- action: approve
  inputPath: ../testdata/waiting.yaml
  parameters: {id: 5d1f0c6b7a9e2f43}
  expectedOutputPath: testdata/approve.yaml
- action: approve
  inputPath: ../testdata/waiting.yaml
  expectedErrorMessage: give the parameter id
- action: approve
  inputPath: ../testdata/waiting.yaml
  parameters: {id: another}
  expectedErrorMessage: the Run does not wait on that question
- action: approve
  inputPath: ../testdata/answered.yaml
  parameters: {id: 5d1f0c6b7a9e2f43}
  expectedErrorMessage: the question has been answered already
- action: approve
  inputPath: ../testdata/succeeded.yaml
  parameters: {id: 5d1f0c6b7a9e2f43}
  expectedErrorMessage: the Run waits for no approval
