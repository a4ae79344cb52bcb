# RBAC cannot tell a Run's fields apart, so this asks it about two verbs of Rote's own.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: runs
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [rote.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [runs, runs/status]}
  variables:
  - name: runs
    expression: authorizer.group('rote.dev').resource('runs')
  - name: mayApprove
    expression: variables.runs.namespace(request.namespace).name(object.metadata.name).check('approve').allowed()
  validations:
  - expression: >-
      object.spec.?responses.orValue([]) == (oldObject == null ? [] : oldObject.spec.?responses.orValue([])) || variables.mayApprove
    reason: Forbidden
    message: spec.responses can be changed only with the verb approve on runs, which Rote's approver role has
  # retryOf cannot be changed afterwards.
  - expression: oldObject != null || !object.spec.?retryOf.?force.orValue(false) || variables.mayApprove
    reason: Forbidden
    message: spec.retryOf.force can be set only with the verb approve on runs, which Rote's approver role has
  # The check names no namespace, so no Role or RoleBinding can pass it.
  - expression: request.?subResource.orValue('') != 'status' || variables.runs.subresource('status').check('reconcile').allowed()
    reason: Forbidden
    message: only Rote's manager writes a Run's status
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: runs
spec:
  policyName: runs
  validationActions: [Deny]
