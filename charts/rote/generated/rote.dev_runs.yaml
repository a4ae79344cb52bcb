---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: runs.rote.dev
spec:
  group: rote.dev
  names:
    categories:
    - rote
    kind: Run
    listKind: RunList
    plural: runs
    singular: run
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.automationRef.name
      name: Automation
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.reason
      name: Reason
      type: string
    - jsonPath: .status.outcome
      name: Outcome
      type: string
    - jsonPath: .status.items.summary
      name: Items
      type: string
    - jsonPath: .spec.item.name
      name: Item
      priority: 1
      type: string
    - jsonPath: .status.mode
      name: Mode
      type: string
    - jsonPath: .status.usage.modelCalls
      name: Model calls
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Run is one execution of an Automation.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: RunSpec names the Automation, and gives the inputs that differ.
              Only cancel and responses can be changed.
            properties:
              automationRef:
                description: AutomationRef names an Automation in the same namespace.
                properties:
                  name:
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              cancel:
                description: Cancel ends the Run. It cannot be taken back.
                type: boolean
              dryRun:
                description: DryRun stops before the first approval step.
                type: boolean
              explore:
                description: Explore works the flow out again, though a Script exists.
                type: boolean
              inputs:
                description: Inputs replace the Automation's values of the same name.
                items:
                  description: Input is a named value that templates refer to. One
                    with no value comes from each Run.
                  properties:
                    json:
                      description: JSON is a value of any other type.
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Name is how templates refer to the input.
                      maxLength: 63
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                    value:
                      description: Value is a string. Quote it in YAML, or 01234 becomes
                        a number.
                      maxLength: 65536
                      type: string
                    valueFrom:
                      description: ValueFrom reads the value from an object in the
                        same namespace.
                      properties:
                        configMapKeyRef:
                          description: ConfigMapKeyRef reads a ConfigMap.
                          properties:
                            key:
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        file:
                          description: File makes the input a file, for upload.
                          properties:
                            configMapKeyRef:
                              description: ConfigMapKeyRef reads a ConfigMap's data
                                or binaryData.
                              properties:
                                key:
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                            key:
                              description: Key names an object in the bucket, by what
                                follows inputs/<namespace>/.
                              maxLength: 400
                              type: string
                            name:
                              description: Name is the file name that the site sees.
                                The default is the last part of the key or path.
                              maxLength: 200
                              type: string
                            path:
                              description: Path is a file on the machine of rote run,
                                relative to the manifest. A cluster refuses it.
                              maxLength: 4096
                              type: string
                            secretKeyRef:
                              description: SecretKeyRef reads a Secret. The file may
                                go only to that Secret's origins.
                              properties:
                                key:
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: give only one of secretKeyRef, configMapKeyRef,
                              key and path
                            rule: (has(self.secretKeyRef)?1:0)+(has(self.configMapKeyRef)?1:0)+(has(self.key)?1:0)+(has(self.path)?1:0)
                              <= 1
                        itemKey:
                          description: ItemKey reads a key, column or field of the
                            Run's item. That of a Secret is secret, and keeps to the
                            Secret's origins.
                          maxLength: 253
                          minLength: 1
                          type: string
                        secretKeyRef:
                          description: SecretKeyRef reads a Secret, which must list
                            its origins in the annotation rote.dev/origins.
                          properties:
                            key:
                              maxLength: 253
                              minLength: 1
                              type: string
                            name:
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - key
                          - name
                          type: object
                        totp:
                          description: TOTP makes the input a one-time code, made
                            as it is typed.
                          properties:
                            itemKey:
                              description: ItemKey reads a key of the item's Secret.
                              maxLength: 253
                              minLength: 1
                              type: string
                            secretKeyRef:
                              description: SecretKeyRef reads a Secret. The codes
                                may go only to that Secret's origins.
                              properties:
                                key:
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                                name:
                                  maxLength: 253
                                  minLength: 1
                                  type: string
                              required:
                              - key
                              - name
                              type: object
                          type: object
                          x-kubernetes-validations:
                          - message: give exactly one of secretKeyRef and itemKey
                            rule: has(self.secretKeyRef) != has(self.itemKey)
                      type: object
                      x-kubernetes-validations:
                      - message: give exactly one of secretKeyRef, configMapKeyRef,
                          totp, itemKey and file
                        rule: (has(self.secretKeyRef)?1:0)+(has(self.configMapKeyRef)?1:0)+(has(self.itemKey)?1:0)+(has(self.totp)?1:0)+(has(self.file)?1:0)
                          == 1
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: give only one of value, json and valueFrom
                    rule: (has(self.value)?1:0)+(has(self.valueFrom)?1:0) <= 1
                maxItems: 500
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              item:
                description: Item makes this the Run of one item of the Automation's
                  forEach, and not of all.
                properties:
                  name:
                    description: Name is that of an item in the Automation's forEach.
                    maxLength: 253
                    minLength: 1
                    type: string
                  parent:
                    description: Parent is the name of the Run that made this one.
                      Rote sets it.
                    maxLength: 253
                    type: string
                  share:
                    description: |-
                      Share is the part of the parent's budget that is set aside for this child. Rote sets it.
                      A child with none may use the model only in its turn to repair, with what the batch has left then.
                    properties:
                      modelCalls:
                        format: int64
                        minimum: 0
                        type: integer
                      tokens:
                        format: int64
                        minimum: 0
                        type: integer
                    required:
                    - modelCalls
                    - tokens
                    type: object
                required:
                - name
                type: object
              responses:
                description: Responses answer what status.waiting asks.
                items:
                  description: Response answers the question that has its id.
                  properties:
                    approve:
                      description: Approve lets the step go on, or with false refuses
                        it.
                      type: boolean
                    id:
                      maxLength: 64
                      minLength: 1
                      type: string
                    value:
                      description: Value answers a human step. The Run treats it as
                        a secret, but whoever can read the Run can read it here.
                      maxLength: 1024
                      type: string
                  required:
                  - id
                  type: object
                  x-kubernetes-validations:
                  - message: give approve or value
                    rule: has(self.approve) || has(self.value)
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - id
                x-kubernetes-list-type: map
              retryOf:
                description: RetryOf is set by rote retry.
                properties:
                  force:
                    description: Force takes approval steps again, though the ledger
                      has them.
                    type: boolean
                  name:
                    description: Name is the first Run of the series.
                    maxLength: 253
                    minLength: 1
                    type: string
                  table:
                    description: Table is the UID of the parent Run whose table of
                      items this one completes.
                    pattern: ^[0-9a-f-]{36}$
                    type: string
                  tryPassword:
                    description: TryPassword tries a refused password once more, as
                      Force does, and leaves the ledger in force.
                    type: boolean
                required:
                - name
                type: object
            required:
            - automationRef
            type: object
            x-kubernetes-validations:
            - message: automationRef cannot be changed; create another Run
              rule: self.automationRef == oldSelf.automationRef
            - message: inputs cannot be changed; create another Run
              rule: has(self.inputs) == has(oldSelf.inputs) && (!has(self.inputs)
                || self.inputs == oldSelf.inputs)
            - message: explore cannot be changed; create another Run
              rule: (has(self.explore) && self.explore) == (has(oldSelf.explore) &&
                oldSelf.explore)
            - message: dryRun cannot be changed; create another Run
              rule: (has(self.dryRun) && self.dryRun) == (has(oldSelf.dryRun) && oldSelf.dryRun)
            - message: retryOf cannot be changed; create another Run
              rule: has(self.retryOf) == has(oldSelf.retryOf) && (!has(self.retryOf)
                || self.retryOf == oldSelf.retryOf)
            - message: cancel cannot be taken back; create another Run
              rule: '!(has(oldSelf.cancel) && oldSelf.cancel) || (has(self.cancel)
                && self.cancel)'
            - message: item cannot be changed; create another Run
              rule: has(self.item) == has(oldSelf.item) && (!has(self.item) || self.item
                == oldSelf.item)
          status:
            default:
              observedGeneration: -1
            description: RunStatus is how a Run is going, or how it ended.
            properties:
              artifacts:
                description: Artifacts is the address of the folder with the trace,
                  the output and the files.
                type: string
              attempt:
                description: Attempt is the Job that carries the Run out on a cluster.
                properties:
                  creationTime:
                    description: CreationTime is when the controller decided on the
                      attempt.
                    format: date-time
                    type: string
                  earlierUsage:
                    description: EarlierUsage is what the attempts before this one
                      spent.
                    properties:
                      cost:
                        description: Cost is a decimal number, in the currency of
                          the model's prices. Without prices it is absent.
                        type: string
                      inputTokens:
                        format: int64
                        type: integer
                      modelCalls:
                        format: int64
                        type: integer
                      outputTokens:
                        format: int64
                        type: integer
                    required:
                    - inputTokens
                    - modelCalls
                    - outputTokens
                    type: object
                  job:
                    description: Job is the name of the attempt's Job.
                    type: string
                  number:
                    description: Number counts from 1.
                    format: int32
                    type: integer
                  turn:
                    description: Turn is set if the Job belongs to the Automation.
                      It counts that Job's Runs from 1.
                    format: int32
                    type: integer
                required:
                - creationTime
                - job
                - number
                type: object
              completionTime:
                format: date-time
                type: string
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              files:
                description: Files are the Run's first 200 downloads. All are in the
                  folder files/ under Artifacts.
                items:
                  description: File is one download.
                  properties:
                    name:
                      type: string
                    sha256:
                      type: string
                    size:
                      format: int64
                      type: integer
                    url:
                      type: string
                  required:
                  - name
                  - sha256
                  - size
                  type: object
                type: array
              gateway:
                description: Gateway is the namespace and name of the Service through
                  which rote reads the artifacts and watches.
                type: string
              items:
                description: Items counts the items of a fan-out. Their table is in
                  items.jsonl and items.csv under Artifacts.
                properties:
                  active:
                    format: int32
                    type: integer
                  failed:
                    description: Failed includes the items that were cancelled.
                    format: int32
                    type: integer
                  nextStartTime:
                    description: NextStartTime is the earliest that startsPerMinute
                      lets another item start.
                    format: date-time
                    type: string
                  pending:
                    description: Pending items have not been started.
                    format: int32
                    type: integer
                  succeeded:
                    format: int32
                    type: integer
                  summary:
                    description: Summary is the counts in a few words.
                    type: string
                  total:
                    format: int32
                    type: integer
                  waiting:
                    description: Waiting counts those of the active items that wait
                      for a person.
                    format: int32
                    type: integer
                required:
                - active
                - failed
                - pending
                - succeeded
                - total
                type: object
              learned:
                description: 'Learned is the Script that the Run made: by exploring,
                  or as a revision of the one that it replayed.'
                properties:
                  digest:
                    description: Digest is the SHA-256 of the Script's canonical spec.
                      In a spec it pins the Script's content.
                    pattern: ^sha256:[0-9a-f]{64}$
                    type: string
                  name:
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              message:
                description: Message explains the reason, or names the step under
                  way.
                type: string
              mode:
                description: Mode says whether a Run works the flow out or replays
                  a Script.
                type: string
              observedGeneration:
                format: int64
                type: integer
              outcome:
                description: Outcome is the code with which the Run ended, if it was
                  not plain success or failure.
                type: string
              output:
                description: Output is the Run's output, if it fits in 4 KiB. It is
                  always whole in output.json.
                x-kubernetes-preserve-unknown-fields: true
              phase:
                description: Phase is where a Run stands.
                type: string
              profile:
                description: Profile is a keyed hash that names the profile which
                  the Run has, or waits for.
                type: string
              reason:
                description: Reason says why the Run failed or waits.
                type: string
              recoveries:
                description: Recoveries are those of the last attempt.
                properties:
                  agent:
                    format: int32
                    type: integer
                  model:
                    format: int32
                    type: integer
                  selector:
                    format: int32
                    type: integer
                required:
                - agent
                - model
                - selector
                type: object
              retries:
                description: Retries counts the attempts that spec.retry has paid
                  for.
                format: int32
                type: integer
              retryTime:
                description: RetryTime is when the next attempt starts.
                format: date-time
                type: string
              runner:
                description: Runner is what the attempt's runner has told the gateway,
                  which alone fills it in.
                properties:
                  approvals:
                    description: Approvals counts the approval steps that it may have
                      taken, and LastApproval names the last.
                    format: int32
                    type: integer
                  claimTime:
                    format: date-time
                    type: string
                  committed:
                    description: Committed says that the attempt has had leave to
                      give the page input.
                    type: boolean
                  deadline:
                    description: Deadline is when the Work's timeout passes.
                    format: date-time
                    type: string
                  done:
                    description: Done says that the runner has finished storing artifacts.
                    type: boolean
                  lastApproval:
                    type: string
                  nonceDigest:
                    description: NonceDigest is the SHA-256 of a value that only the
                      claiming process knows.
                    type: string
                  pod:
                    description: Pod is the name of the pod that holds the claim.
                    type: string
                  podUID:
                    type: string
                  progress:
                    description: Progress names the step under way.
                    type: string
                  question:
                    description: Question is what the runner waits for a person to
                      answer.
                    properties:
                      approval:
                        description: Approval says that the answer is approve. Otherwise
                          it is value.
                        type: boolean
                      id:
                        description: ID names this question of this attempt. It cannot
                          be known in advance.
                        type: string
                      message:
                        description: Message says what is about to happen, or what
                          is needed.
                        type: string
                      screenshot:
                        description: Screenshot is the address of a picture of the
                          page.
                        type: string
                      until:
                        description: Until is when the Run stops waiting.
                        format: date-time
                        type: string
                    required:
                    - id
                    - message
                    - until
                    type: object
                  queuedSince:
                    description: QueuedSince is set while the runner waits for its
                      turn to repair. Deadline has the wait up to then in it.
                    format: date-time
                    type: string
                  script:
                    description: Script is another Run's repair, the last that the
                      runner was handed.
                    properties:
                      digest:
                        description: Digest is the SHA-256 of the Script's canonical
                          spec. In a spec it pins the Script's content.
                        pattern: ^sha256:[0-9a-f]{64}$
                        type: string
                      name:
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  source:
                    description: Source is the digest of the url, prompt, input names
                      and user's Script that the Work came from.
                    type: string
                  storeError:
                    description: StoreError says why the artifacts were not all stored.
                    type: string
                  usage:
                    description: Usage is what a Run spent on the model.
                    properties:
                      cost:
                        description: Cost is a decimal number, in the currency of
                          the model's prices. Without prices it is absent.
                        type: string
                      inputTokens:
                        format: int64
                        type: integer
                      modelCalls:
                        format: int64
                        type: integer
                      outputTokens:
                        format: int64
                        type: integer
                    required:
                    - inputTokens
                    - modelCalls
                    - outputTokens
                    type: object
                  verdict:
                    description: Verdict is how the attempt ended, in JSON. It is
                      dropped once the Run is final.
                    type: string
                required:
                - claimTime
                - deadline
                - nonceDigest
                - pod
                - podUID
                type: object
              script:
                description: Script is the Script that was replayed, or that the exploration
                  made.
                properties:
                  digest:
                    description: Digest is the SHA-256 of the Script's canonical spec.
                      In a spec it pins the Script's content.
                    pattern: ^sha256:[0-9a-f]{64}$
                    type: string
                  name:
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              startTime:
                format: date-time
                type: string
              usage:
                description: Usage is what a Run spent on the model.
                properties:
                  cost:
                    description: Cost is a decimal number, in the currency of the
                      model's prices. Without prices it is absent.
                    type: string
                  inputTokens:
                    format: int64
                    type: integer
                  modelCalls:
                    format: int64
                    type: integer
                  outputTokens:
                    format: int64
                    type: integer
                required:
                - inputTokens
                - modelCalls
                - outputTokens
                type: object
              waiting:
                description: Waiting is the question that the Run waits for a person
                  to answer.
                properties:
                  approval:
                    description: Approval says that the answer is approve. Otherwise
                      it is value.
                    type: boolean
                  id:
                    description: ID names this question of this attempt. It cannot
                      be known in advance.
                    type: string
                  message:
                    description: Message says what is about to happen, or what is
                      needed.
                    type: string
                  screenshot:
                    description: Screenshot is the address of a picture of the page.
                    type: string
                  until:
                    description: Until is when the Run stops waiting.
                    format: date-time
                    type: string
                required:
                - id
                - message
                - until
                type: object
              webhook:
                description: Webhook is how the delivery of the Run's events is going.
                properties:
                  deliveries:
                    description: Deliveries are the Run's last events, oldest first.
                    items:
                      description: Delivery is one event on its way to the webhook.
                      properties:
                        id:
                          description: ID is the header webhook-id. It is the same
                            in every try.
                          type: string
                        lastTryTime:
                          format: date-time
                          type: string
                        message:
                          description: Message says why the last try failed. It holds
                            nothing that the receiver wrote.
                          type: string
                        nextTryTime:
                          format: date-time
                          type: string
                        state:
                          description: State is Pending, Delivered or Failed.
                          type: string
                        time:
                          description: Time is when the event happened.
                          format: date-time
                          type: string
                        tries:
                          format: int32
                          type: integer
                        type:
                          description: Type is run.waiting, run.succeeded, run.failed
                            or run.cancelled.
                          type: string
                        waiting:
                          description: Waiting is the question of a run.waiting event.
                          properties:
                            approval:
                              description: Approval says that the answer is approve.
                                Otherwise it is value.
                              type: boolean
                            id:
                              description: ID names this question of this attempt.
                                It cannot be known in advance.
                              type: string
                            message:
                              description: Message says what is about to happen, or
                                what is needed.
                              type: string
                            screenshot:
                              description: Screenshot is the address of a picture
                                of the page.
                              type: string
                            until:
                              description: Until is when the Run stops waiting.
                              format: date-time
                              type: string
                          required:
                          - id
                          - message
                          - until
                          type: object
                      required:
                      - id
                      - state
                      - time
                      - type
                      type: object
                    type: array
                  lastResend:
                    description: LastResend is the last value of the annotation rote.dev/resend
                      that was acted on.
                    type: string
                type: object
            type: object
        required:
        - spec
        type: object
    selectableFields:
    - jsonPath: .spec.automationRef.name
    - jsonPath: .status.phase
    served: true
    storage: true
    subresources:
      status: {}
