- k8sOperation: create
  unstructuredObj:
    apiVersion: rote.dev/v1alpha1
    kind: Run
    metadata:
      generateName: invoices-
      namespace: billing
      ownerReferences:
      - apiVersion: rote.dev/v1alpha1
        kind: Automation
        name: invoices
        uid: a180c570-534a-4c08-ae53-4976bac730a7
    spec:
      automationRef:
        name: invoices
