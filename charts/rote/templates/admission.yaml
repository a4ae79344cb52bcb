{{- $name := include "rote.name" . }}
{{- $labels := include "rote.labels" (list . "access") }}
# RBAC cannot tell a Run's fields apart, so this asks it about verbs of Rote's own.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-runs
  labels: {{- $labels | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [rote.dev], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [runs, runs/status], scope: Namespaced}
  variables:
  - name: runs
    expression: authorizer.group('rote.dev').resource('runs')
  - name: mayApprove
    expression: variables.runs.namespace(request.namespace).name(object.metadata.name).check('approve').allowed()
  - name: mayInspect
    expression: variables.runs.namespace(request.namespace).name(object.metadata.name).check('inspect').allowed()
  - name: mayControl
    expression: variables.runs.namespace(request.namespace).name(object.metadata.name).check('control').allowed()
  - name: mayUpdate
    expression: variables.runs.namespace(request.namespace).name(object.metadata.name).check('update').allowed()
  # The check names no namespace, so no Role or RoleBinding can pass it.
  - name: isManager
    expression: variables.runs.subresource('status').check('reconcile').allowed()
  - name: now
    expression: object.metadata.?annotations.orValue({})
  # A ticket depends on the Run's UID, so one that comes with a new Run, as from a backup, opens nothing.
  - name: before
    expression: "oldObject == null ? variables.now : oldObject.metadata.?annotations.orValue({})"
  - name: written
    expression: variables.now.filter(key, !(key in variables.before) || variables.before[key] != variables.now[key])
  - name: touched
    expression: variables.written + variables.before.filter(key, !(key in variables.now))
  # A ticket reads "v1 SCOPE EXPIRY HOLDER". The manager bounds the expiry, since a policy has no clock.
  - name: tickets
    expression: variables.written.filter(key, key.startsWith('ticket.rote.dev/')).map(key, string(variables.now[key]).split(' ', 4))
  - name: onlyOwnTickets
    expression: >-
      variables.touched.all(key, key.startsWith('ticket.rote.dev/') && (!(key in variables.before) ||
      string(variables.before[key]).split(' ', 4)[?3].orValue('') == request.userInfo.username || variables.isManager))
  validations:
  - expression: variables.tickets.all(t, size(t) == 4 && t[0] == 'v1' && t[1] in ['inspect', 'control'] && t[2].matches('^[0-9]{1,12}$') && t[3] == request.userInfo.username)
    reason: Forbidden
    message: an annotation under ticket.rote.dev/ is a ticket, which rote writes in its user's own name
  - expression: size(variables.tickets) == 0 || variables.mayInspect
    reason: Forbidden
    message: a Run's artifacts and screen can be seen only with the verb inspect on runs, which Rote's inspector role has
  - expression: variables.tickets.all(t, t[?1].orValue('') != 'control') || variables.mayControl
    reason: Forbidden
    message: a Run's mouse and keyboard can be taken only with the verb control on runs, which Rote's approver role has
  - expression: size(variables.tickets) == 0 || size(variables.now.filter(key, key.startsWith('ticket.rote.dev/'))) <= 64
    reason: Forbidden
    message: a Run can have 64 tickets at a time; try again in a minute, when some have expired
  # An inspector has the verb patch for the sake of tickets alone.
  - expression: >-
      oldObject == null || (object.spec == oldObject.spec && variables.onlyOwnTickets &&
      ['labels', 'finalizers', 'ownerReferences', 'generateName'].all(field, dyn(object.metadata)[?field] == dyn(oldObject.metadata)[?field])) ||
      request.?subResource.orValue('') == 'status' || variables.mayUpdate
    reason: Forbidden
    message: a Run can be changed only with the verb update on runs, which Rote's starter role has
  - expression: >-
      object.spec.?responses.orValue([]) == (oldObject == null ? [] : oldObject.spec.?responses.orValue([])) || variables.mayApprove
    reason: Forbidden
    message: spec.responses can be changed only with the verb approve on runs, which Rote's approver role has
  # retryOf cannot be changed afterwards. The manager passes a parent's on to its children.
  - expression: oldObject != null || !(object.spec.?retryOf.?force.orValue(false) || object.spec.?retryOf.?tryPassword.orValue(false)) || variables.mayApprove || variables.isManager
    reason: Forbidden
    message: spec.retryOf.force can be set only with the verb approve on runs, which Rote's approver role has
  - expression: request.?subResource.orValue('') != 'status' || variables.isManager
    reason: Forbidden
    message: only Rote's manager writes a Run's status
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}-runs
  labels: {{- $labels | nindent 4 }}
spec:
  policyName: {{ $name }}-runs
  validationActions: [Deny]
{{- with .Values.namespaces }}
---
# No manager would see an object elsewhere, and it would wait for ever with an empty status.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}-namespaces
  labels: {{- $labels | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [rote.dev], apiVersions: ["*"], operations: [CREATE], resources: [automations, scripts, runs], scope: Namespaced}
  validations:
  - expression: {{ printf "request.namespace in %s" (toJson .) | quote }}
    reason: Forbidden
    messageExpression: >-
      'Rote does not serve the namespace ' + request.namespace + '; use one that its chart lists in the value namespaces, or add this one there'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}-namespaces
  labels: {{- $labels | nindent 4 }}
spec:
  policyName: {{ $name }}-namespaces
  validationActions: [Deny]
{{- end }}
