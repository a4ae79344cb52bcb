discoveryTests:
- inputPath: ../testdata/ready.yaml
  result:
  - {name: resume, disabled: true, displayName: Resume, iconClass: fa fa-fw fa-play-circle}
  - {name: run-now, disabled: false, displayName: Run now, iconClass: fa fa-fw fa-play}
  - {name: suspend, disabled: false, displayName: Suspend, iconClass: fa fa-fw fa-pause-circle}
- inputPath: ../testdata/suspended.yaml
  result:
  - {name: resume, disabled: false, displayName: Resume, iconClass: fa fa-fw fa-play-circle}
  - {name: run-now, disabled: false, displayName: Run now, iconClass: fa fa-fw fa-play}
  - {name: suspend, disabled: true, displayName: Suspend, iconClass: fa fa-fw fa-pause-circle}
actionTests:
- {action: run-now, inputPath: ../testdata/ready.yaml, expectedOutputPath: testdata/run-now.yaml}
- {action: suspend, inputPath: ../testdata/ready.yaml, expectedOutputPath: testdata/suspend.yaml}
- {action: resume, inputPath: ../testdata/suspended.yaml, expectedOutputPath: testdata/resume.yaml}
