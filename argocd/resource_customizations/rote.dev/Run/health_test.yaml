tests:
- inputPath: testdata/new.yaml
  healthStatus:
    status: Progressing
    message: |-
      Waiting for Rote's manager
- inputPath: testdata/pending.yaml
  healthStatus:
    status: Progressing
    message: |-
      AutomationNotFound: there is no Automation "absent" in the namespace billing; create it, or create a Run that names another
- inputPath: testdata/waiting.yaml
  healthStatus:
    status: Suspended
    message: |-
      Question 5d1f0c6b7a9e2f43: step 6 "Place the order" is about to click button "Place order" on http://127.0.0.1:8080/shop/meter. It needs approval, since the step says so. The page shows {"total":24}.
- inputPath: testdata/answered.yaml
  healthStatus:
    status: Suspended
    message: |-
      Question 5d1f0c6b7a9e2f43: step 6 "Place the order" is about to click button "Place order" on http://127.0.0.1:8080/shop/meter. It needs approval, since the step says so. The page shows {"total":24}.
- inputPath: testdata/succeeded.yaml
  healthStatus:
    status: Healthy
    message: |-
      Succeeded
- inputPath: testdata/already-done.yaml
  healthStatus:
    status: Healthy
    message: |-
      Succeeded (AlreadyDone): step 6 "Place the order": Run purchase-e3b0c44298 has done this
- inputPath: testdata/failed.yaml
  healthStatus:
    status: Degraded
    message: |-
      TooExpensive: step 5 "Keep to the limit": the total is 139, and the limit is 50 (total <= limit is false: total is 139, limit is 50)
- inputPath: testdata/cancelled.yaml
  healthStatus:
    status: Degraded
    message: |-
      Cancelled: the Run was cancelled while it was pending
