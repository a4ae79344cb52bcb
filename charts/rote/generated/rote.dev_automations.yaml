---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: automations.rote.dev
spec:
  group: rote.dev
  names:
    categories:
    - rote
    kind: Automation
    listKind: AutomationList
    plural: automations
    singular: automation
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.activeScript.name
      name: Script
      type: string
    - jsonPath: .spec.schedule
      name: Schedule
      type: string
    - jsonPath: .spec.timeZone
      name: Zone
      priority: 1
      type: string
    - jsonPath: .spec.suspend
      name: Suspend
      type: boolean
    - jsonPath: .status.nextScheduleTime
      name: Next
      type: string
    - jsonPath: .status.lastScheduleTime
      name: Last schedule
      priority: 1
      type: date
    - jsonPath: .status.lastSuccessfulTime
      name: Last success
      priority: 1
      type: date
    - jsonPath: .status.conditions[?(@.type=="Drifted")].status
      name: Drifted
      priority: 1
      type: string
    - jsonPath: .status.lastRun.phase
      name: Last run
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Automation is what the user wants done.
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
            description: AutomationSpec gives a prompt with its start page, or a Script.
            properties:
              browser:
                description: Browser is how Chrome presents itself and reaches the
                  network.
                properties:
                  headers:
                    additionalProperties:
                      type: string
                    description: |-
                      Headers are added to requests to the allowed sites. A value is a template. One that holds a
                      secret goes only to that secret's origins.
                    maxProperties: 32
                    type: object
                  locale:
                    description: Locale is a language tag, such as de-DE. It sets
                      Accept-Language, and how pages write numbers and dates.
                    maxLength: 35
                    type: string
                  proxy:
                    description: Proxy carries the pages' requests.
                    properties:
                      bypass:
                        description: 'Bypass lists what is reached directly: example.com,
                          *.example.com, either with a port, an IP address or a CIDR
                          range.'
                        items:
                          maxLength: 300
                          type: string
                        maxItems: 100
                        type: array
                      credentialsSecretRef:
                        description: CredentialsSecretRef names a Secret with the
                          keys username and password. Its origins must cover Server.
                        properties:
                          name:
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      server:
                        description: Server is http://host:port, or https://host:port
                          for a proxy that is reached over TLS.
                        maxLength: 300
                        minLength: 1
                        type: string
                    required:
                    - server
                    type: object
                  timeZone:
                    description: TimeZone is an IANA name, such as Europe/Berlin.
                      It is the zone of pages, and of now in expressions.
                    maxLength: 64
                    type: string
                  userAgent:
                    description: UserAgent replaces Chrome's own.
                    maxLength: 1024
                    type: string
                  viewport:
                    description: Viewport is the size of each tab. The default is
                      1280 by 720.
                    properties:
                      height:
                        format: int32
                        maximum: 4096
                        minimum: 200
                        type: integer
                      width:
                        format: int32
                        maximum: 4096
                        minimum: 200
                        type: integer
                    required:
                    - height
                    - width
                    type: object
                type: object
              budget:
                description: Budget limits what one Run may spend on the model.
                properties:
                  modelCalls:
                    description: ModelCalls defaults to 50.
                    format: int64
                    minimum: 0
                    type: integer
                  tokens:
                    description: Tokens counts input and output together, and defaults
                      to 500000.
                    format: int64
                    minimum: 0
                    type: integer
                type: object
              concurrencyPolicy:
                description: ConcurrencyPolicy says what a slot does while an earlier
                  Run of the controller's goes on. The default is Forbid.
                enum:
                - Allow
                - Forbid
                - Replace
                type: string
              failedJobsHistoryLimit:
                description: FailedJobsHistoryLimit is how many of the controller's
                  Runs that failed or were cancelled are kept. The default is 1.
                format: int32
                minimum: 0
                type: integer
              forEach:
                description: ForEach makes each Run a fan-out over a list.
                properties:
                  items:
                    description: Items are objects, or plain names.
                    items:
                      description: JSON holds any JSON value.
                      x-kubernetes-preserve-unknown-fields: true
                    maxItems: 1000
                    minItems: 1
                    type: array
                  itemsFrom:
                    description: ItemsFrom reads a CSV or JSON list.
                    properties:
                      configMapKeyRef:
                        description: ConfigMapKeyRef reads a ConfigMap's data or binaryData.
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
                      path:
                        description: Path is a file on the machine of rote run, relative
                          to the manifest. A cluster refuses it.
                        maxLength: 4096
                        type: string
                    type: object
                    x-kubernetes-validations:
                    - message: give either configMapKeyRef or path
                      rule: has(self.configMapKeyRef) != has(self.path)
                  key:
                    description: Key is the column or field that names an item. The
                      default is name.
                    maxLength: 253
                    type: string
                  maxFailures:
                    description: MaxFailures is how many items may fail. With one
                      more, no other item is started.
                    format: int32
                    minimum: 0
                    type: integer
                  parallelism:
                    description: Parallelism is how many items are under way at once.
                      The default is 4.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  secretSelector:
                    description: SecretSelector makes an item of each Secret that
                      it matches. It must not be empty.
                    properties:
                      matchExpressions:
                        description: matchExpressions is a list of label selector
                          requirements. The requirements are ANDed.
                        items:
                          description: |-
                            A label selector requirement is a selector that contains values, a key, and an operator that
                            relates the key and values.
                          properties:
                            key:
                              description: key is the label key that the selector
                                applies to.
                              type: string
                            operator:
                              description: |-
                                operator represents a key's relationship to a set of values.
                                Valid operators are In, NotIn, Exists and DoesNotExist.
                              type: string
                            values:
                              description: |-
                                values is an array of string values. If the operator is In or NotIn,
                                the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                the values array must be empty. This array is replaced during a strategic
                                merge patch.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          required:
                          - key
                          - operator
                          type: object
                        type: array
                        x-kubernetes-list-type: atomic
                      matchLabels:
                        additionalProperties:
                          type: string
                        description: |-
                          matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                          map is equivalent to an element of matchExpressions, whose key field is "key", the
                          operator is "In", and the values array contains only "value". The requirements are ANDed.
                        type: object
                    type: object
                    x-kubernetes-map-type: atomic
                  startsPerMinute:
                    description: StartsPerMinute spaces the items' starts evenly.
                      Without it an item starts when a slot is free.
                    format: int32
                    maximum: 60000
                    minimum: 1
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: give exactly one of secretSelector, items and itemsFrom
                  rule: '!has(self.secretSelector) || !has(self.itemsFrom)'
              inputs:
                description: Inputs are the values that the prompt and the Script
                  use.
                items:
                  description: AutomationInput is an input as an Automation declares
                    it.
                  properties:
                    json:
                      description: JSON is a value of any other type.
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Name is how templates refer to the input.
                      maxLength: 63
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                    schema:
                      description: Schema is a JSON Schema that the value must satisfy.
                      x-kubernetes-preserve-unknown-fields: true
                    secret:
                      description: Secret says that each Run fills this input from
                        a Secret.
                      type: boolean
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
              model:
                description: Model is the model that explores. Without it, the Secret
                  rote-model gives one.
                properties:
                  apiKeySecretRef:
                    description: APIKeySecretRef holds the key. The Secret's origins
                      must cover the model's address.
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
                  baseURL:
                    description: BaseURL replaces the provider's own address.
                    maxLength: 2048
                    type: string
                  inputPrice:
                    pattern: ^[0-9]{1,9}(\.[0-9]{1,6})?$
                    type: string
                  name:
                    description: Name is the provider's name for the model.
                    maxLength: 253
                    minLength: 1
                    type: string
                  outputPrice:
                    pattern: ^[0-9]{1,9}(\.[0-9]{1,6})?$
                    type: string
                  provider:
                    description: Provider is anthropic, or openai for any server that
                      speaks Chat Completions.
                    enum:
                    - anthropic
                    - openai
                    type: string
                required:
                - name
                - provider
                type: object
              outcomes:
                description: Outcomes are the ends that the user expects, beside plain
                  success.
                items:
                  description: Outcome is an end that the user expects.
                  properties:
                    code:
                      description: Code is what the Run shows in status.outcome.
                      maxLength: 63
                      pattern: ^[A-Z][A-Za-z0-9]{0,62}$
                      type: string
                    description:
                      description: Description says how to tell that the outcome applies.
                      maxLength: 1024
                      type: string
                    result:
                      description: OutcomeResult is what an outcome makes of its Run.
                      enum:
                      - Succeeded
                      - Failed
                      - Retry
                      type: string
                    retryAt:
                      description: RetryAt is a cron expression. A Retry outcome is
                        tried again at its next time, in place of the backoff.
                      maxLength: 128
                      type: string
                  required:
                  - code
                  - result
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-map-keys:
                - code
                x-kubernetes-list-type: map
              outputSchema:
                description: OutputSchema is a JSON Schema that the output must satisfy.
                x-kubernetes-preserve-unknown-fields: true
              policy:
                description: Policy limits what a Run may do.
                properties:
                  allowedOrigins:
                    description: |-
                      AllowedOrigins are the origins that a tab may show, beside the sites of url and of
                      the literal gotos in the user's own Script. https://*.example.com covers subdomains.
                    items:
                      maxLength: 300
                      type: string
                    maxItems: 100
                    type: array
                  approval:
                    description: Approval says what happens at a step that sends,
                      buys, publishes or deletes. The default is Ask.
                    enum:
                    - Ask
                    - Allow
                    - Deny
                    type: string
                  learning:
                    description: Learning says whether a repaired Script becomes the
                      active one. The default is Auto.
                    enum:
                    - Auto
                    - Review
                    - Never
                    type: string
                  recovery:
                    description: Recovery is the highest rung that a Run may use when
                      a step cannot go on. The default is Agent.
                    enum:
                    - None
                    - Selector
                    - Model
                    - Agent
                    type: string
                type: object
              profile:
                description: Profile keeps the sign-in between Runs.
                properties:
                  key:
                    description: Key is a template that names the account. One Run
                      at a time has a key.
                    maxLength: 1024
                    minLength: 1
                    type: string
                  seed:
                    description: Seed is a Playwright storage-state file to start
                      from. A new one takes the place of what was kept.
                    properties:
                      itemKey:
                        description: ItemKey reads a key of the item's Secret.
                        maxLength: 253
                        minLength: 1
                        type: string
                      path:
                        description: Path is a file on the machine of rote run, relative
                          to the manifest. A cluster refuses it.
                        maxLength: 4096
                        minLength: 1
                        type: string
                      secretKeyRef:
                        description: SecretKeyRef reads a Secret. Only what belongs
                          to that Secret's origins is used.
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
                    - message: give exactly one of secretKeyRef, itemKey and path
                      rule: (has(self.secretKeyRef)?1:0)+(has(self.itemKey)?1:0)+(has(self.path)?1:0)
                        == 1
                required:
                - key
                type: object
              prompt:
                description: Prompt says what to do. It refers to inputs as templates.
                maxLength: 16384
                type: string
              retry:
                description: Retry says how often a Run tries again after a passing
                  fault.
                properties:
                  backoff:
                    description: Backoff is the wait before the first of them, which
                      doubles for each after it. The default is 1m.
                    pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                    type: string
                  limit:
                    description: Limit is the number of further attempts. The default
                      is 0.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                type: object
              runner:
                description: Runner says where, and with what resources, the runner
                  pods run.
                properties:
                  nodeSelector:
                    additionalProperties:
                      type: string
                    type: object
                  resources:
                    description: Resources are a container's requests and limits.
                    properties:
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        type: object
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: integer
                          - type: string
                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                          x-kubernetes-int-or-string: true
                        type: object
                    type: object
                  runsPerJob:
                    description: RunsPerJob is how many Runs one Job may take, one
                      after another. The default is 1.
                    format: int32
                    maximum: 1000
                    minimum: 1
                    type: integer
                  runtimeClassName:
                    type: string
                  tolerations:
                    items:
                      description: Toleration is a pod's toleration.
                      properties:
                        effect:
                          enum:
                          - NoSchedule
                          - PreferNoSchedule
                          - NoExecute
                          type: string
                        key:
                          type: string
                        operator:
                          enum:
                          - Equal
                          - Exists
                          type: string
                        tolerationSeconds:
                          format: int64
                          type: integer
                        value:
                          type: string
                      type: object
                    maxItems: 32
                    type: array
                  warm:
                    description: Warm is how many runners wait for a Run, with Chrome
                      up.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                type: object
              schedule:
                description: Schedule is a cron expression of five fields, or a macro
                  such as @daily. Each of its times is a slot, and makes one Run.
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: it cannot name a time zone; set spec.timeZone
                  rule: '!self.contains(''TZ='')'
                - message: give five fields such as '0 8 * * 1-5', or one of @hourly,
                    @daily, @weekly, @monthly and @yearly
                  rule: self.contains('TZ=') || self.matches(r'^(|@(yearly|annually|monthly|weekly|daily|midnight|hourly)|\s*[^@\s]+(\s+\S+){4}\s*)$')
                - message: the minute takes 0 to 59, with *, lists, ranges and steps
                  rule: '!self.matches(r''^\s*\S+(\s+\S+){4}\s*$'') || self.matches(r''^\s*(\S+\s+){0}([*?]|0*[1-5]?[0-9](-0*[1-5]?[0-9])?)(/0*[1-9][0-9]*)?(,([*?]|0*[1-5]?[0-9](-0*[1-5]?[0-9])?)(/0*[1-9][0-9]*)?)*(\s|$)'')'
                - message: the hour takes 0 to 23, with *, lists, ranges and steps
                  rule: '!self.matches(r''^\s*\S+(\s+\S+){4}\s*$'') || self.matches(r''^\s*(\S+\s+){1}([*?]|0*(1?[0-9]|2[0-3])(-0*(1?[0-9]|2[0-3]))?)(/0*[1-9][0-9]*)?(,([*?]|0*(1?[0-9]|2[0-3])(-0*(1?[0-9]|2[0-3]))?)(/0*[1-9][0-9]*)?)*(\s|$)'')'
                - message: the day of the month takes 1 to 31, with *, lists, ranges
                    and steps
                  rule: '!self.matches(r''^\s*\S+(\s+\S+){4}\s*$'') || self.matches(r''^\s*(\S+\s+){2}([*?]|0*([1-9]|[12][0-9]|3[01])(-0*([1-9]|[12][0-9]|3[01]))?)(/0*[1-9][0-9]*)?(,([*?]|0*([1-9]|[12][0-9]|3[01])(-0*([1-9]|[12][0-9]|3[01]))?)(/0*[1-9][0-9]*)?)*(\s|$)'')'
                - message: the month takes 1 to 12, or jan to dec, with *, lists,
                    ranges and steps
                  rule: '!self.matches(r''^\s*\S+(\s+\S+){4}\s*$'') || self.matches(r''^\s*(\S+\s+){3}([*?]|(0*([1-9]|1[0-2])|[A-Za-z]{3})(-(0*([1-9]|1[0-2])|[A-Za-z]{3}))?)(/0*[1-9][0-9]*)?(,([*?]|(0*([1-9]|1[0-2])|[A-Za-z]{3})(-(0*([1-9]|1[0-2])|[A-Za-z]{3}))?)(/0*[1-9][0-9]*)?)*(\s|$)'')'
                - message: the day of the week takes 0 to 6, or sun to sat, with *,
                    lists, ranges and steps
                  rule: '!self.matches(r''^\s*\S+(\s+\S+){4}\s*$'') || self.matches(r''^\s*(\S+\s+){4}([*?]|(0*[0-6]|[A-Za-z]{3})(-(0*[0-6]|[A-Za-z]{3}))?)(/0*[1-9][0-9]*)?(,([*?]|(0*[0-6]|[A-Za-z]{3})(-(0*[0-6]|[A-Za-z]{3}))?)(/0*[1-9][0-9]*)?)*(\s|$)'')'
              scriptRef:
                description: ScriptRef names a Script to replay instead of exploring.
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
              startingDeadlineSeconds:
                description: StartingDeadlineSeconds is how late a slot may start.
                  Without it, a slot may start until the next is due.
                format: int64
                minimum: 0
                type: integer
              successfulJobsHistoryLimit:
                description: SuccessfulJobsHistoryLimit is how many of the controller's
                  Runs that succeeded are kept. The default is 3.
                format: int32
                minimum: 0
                type: integer
              suspend:
                description: Suspend keeps the controller from starting Runs. It never
                  blocks a Run that someone creates.
                type: boolean
              tasks:
                description: 'Tasks take the place of Prompt: a series of prompts,
                  run in one browser.'
                items:
                  description: Task is one of a series of prompts that run in one
                    browser.
                  properties:
                    name:
                      description: Name is the key of the task's output, and how later
                        prompts refer to it, with _ for each -.
                      maxLength: 63
                      pattern: ^[A-Za-z][A-Za-z0-9_-]*$
                      type: string
                    outputSchema:
                      description: OutputSchema is a JSON Schema that the task's output
                        must satisfy.
                      x-kubernetes-preserve-unknown-fields: true
                    prompt:
                      description: Prompt says what to do.
                      maxLength: 16384
                      minLength: 1
                      type: string
                    url:
                      description: URL is the page that the task starts on. Without
                        it, the task goes on from the one before.
                      maxLength: 4096
                      type: string
                  required:
                  - name
                  - prompt
                  type: object
                maxItems: 32
                type: array
              timeZone:
                description: TimeZone is the IANA name of the schedule's zone, and
                  the default of browser.timeZone. The default is UTC.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: give an IANA name such as Europe/Berlin
                  rule: self != 'Local' && !self.contains(':') && timestamp('2030-01-01T00:00:00Z').getHours(self)
                    >= 0
              timeout:
                description: Timeout limits one attempt, apart from the time that
                  it waits for a person. The default is 15m.
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
              trigger:
                description: Trigger starts one Run for each new value.
                maxLength: 253
                type: string
              url:
                description: URL is the page that an exploration starts on. Its site
                  is allowed.
                maxLength: 4096
                type: string
              waitTimeout:
                description: WaitTimeout limits each wait for a person. The default
                  is 1h.
                pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                type: string
              webhook:
                description: Webhook is told when a Run ends or starts waiting.
                properties:
                  signingSecretRef:
                    description: SigningSecretRef holds the key, as whsec_ and base64.
                      The Secret's origins must cover URL.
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
                  url:
                    description: URL takes a POST for each event.
                    maxLength: 2048
                    type: string
                    x-kubernetes-validations:
                    - message: give an address that starts with https:// or http://
                      rule: self.startsWith('https://') || self.startsWith('http://')
                required:
                - signingSecretRef
                - url
                type: object
            type: object
            x-kubernetes-validations:
            - message: give url and prompt, url and tasks, or scriptRef
              rule: has(self.scriptRef) || (has(self.url) && (has(self.prompt) ||
                has(self.tasks))) || (has(self.tasks) && self.tasks.size() > 0 &&
                has(self.tasks[0].url))
            - message: give either prompt or tasks
              rule: '!has(self.prompt) || !has(self.tasks)'
          status:
            default:
              observedGeneration: -1
            description: AutomationStatus is what Rote has learned and done for an
              Automation.
            properties:
              activeScript:
                description: ActiveScript is the Script that Runs replay.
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
              backoff:
                description: Backoff holds the model back after Runs that paid for
                  it and failed.
                properties:
                  failures:
                    description: Failures counts those Runs.
                    format: int32
                    type: integer
                  reason:
                    description: Reason says why a Run failed or waits.
                    type: string
                  run:
                    description: Run is the last of them, and Reason is why it failed.
                    properties:
                      name:
                        type: string
                      phase:
                        description: Phase is where a Run stands.
                        type: string
                      uid:
                        type: string
                    required:
                    - name
                    - uid
                    type: object
                  spec:
                    description: Spec is the digest of the spec that they had. Another
                      spec starts afresh.
                    type: string
                  until:
                    description: Until is when a Run may use the model again.
                    format: date-time
                    type: string
                required:
                - failures
                - reason
                - run
                - spec
                - until
                type: object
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
              counted:
                description: Counted marks the last attempts that this status takes
                  in, so that none counts twice.
                items:
                  type: string
                type: array
              explorer:
                description: Explorer is the one Run that may explore now. Others
                  that need a Script wait for it.
                properties:
                  name:
                    type: string
                  phase:
                    description: Phase is where a Run stands.
                    type: string
                  uid:
                    type: string
                required:
                - name
                - uid
                type: object
              heldBy:
                description: HeldBy is the earlier Run that the slot at NextScheduleTime
                  waits for.
                properties:
                  cancelled:
                    description: Cancelled says that the Run has been told to make
                      way.
                    type: boolean
                  run:
                    type: string
                required:
                - run
                type: object
              lastOrder:
                description: LastOrder is the last promotion or rollback that a person
                  asked for.
                properties:
                  id:
                    type: string
                  refused:
                    description: Refused says why it was not carried out.
                    type: string
                required:
                - id
                type: object
              lastRun:
                description: LastRun is the newest Run.
                properties:
                  name:
                    type: string
                  phase:
                    description: Phase is where a Run stands.
                    type: string
                  uid:
                    type: string
                required:
                - name
                - uid
                type: object
              lastScheduleTime:
                description: LastScheduleTime is the last slot that made a Run.
                format: date-time
                type: string
              lastSuccessfulTime:
                description: LastSuccessfulTime is when a Run last succeeded, whoever
                  made it. A dry run does not count.
                format: date-time
                type: string
              lastTrigger:
                description: |-
                  LastTrigger is the last value of spec.trigger that was acted on. It is absent until the
                  first Run has been started, or found not to be due.
                type: string
              learnedFrom:
                description: LearnedFrom is set when ActiveScript was learned, to
                  the Source of that time.
                type: string
              nextScheduleTime:
                description: NextScheduleTime is the first slot that has been neither
                  started nor given up. It is in the past while that slot waits.
                format: date-time
                type: string
              observedGeneration:
                format: int64
                type: integer
              observedSchedule:
                description: ObservedSchedule is the schedule and zone that NextScheduleTime
                  comes from.
                type: string
              pastTriggers:
                description: PastTriggers are digests of the last 100 values of spec.trigger
                  that started a Run, so that none starts another.
                items:
                  type: string
                type: array
              recent:
                description: 'Recent has a letter for each of the active Script''s
                  last Runs, oldest first: P if it passed, F if a step failed.'
                type: string
              rejected:
                description: Rejected are the digests of the revisions that were rolled
                  back. No repair brings one back.
                items:
                  type: string
                type: array
              repairer:
                description: Repairer is the one Run that may repair with a model
                  now. Others that need to wait for it.
                properties:
                  name:
                    type: string
                  phase:
                    description: Phase is where a Run stands.
                    type: string
                  uid:
                    type: string
                required:
                - name
                - uid
                type: object
              retiredScript:
                description: RetiredScript is what was learned before Source changed.
                  The next exploration replays its unchanged tasks.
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
              revisions:
                description: Revisions are the learned Scripts that are kept, oldest
                  first.
                items:
                  description: Revision is a Script that a Run of the Automation has
                    learned.
                  properties:
                    baseline:
                      description: Baseline is how the last Runs of Fallback went,
                        as in status.recent.
                      type: string
                    digest:
                      description: Digest is the SHA-256 of the Script's canonical
                        spec. In a spec it pins the Script's content.
                      pattern: ^sha256:[0-9a-f]{64}$
                      type: string
                    essence:
                      description: Essence is its digest apart from fingerprints.
                        A revision that only adds fingerprints has none.
                      type: string
                    fallback:
                      description: Fallback is the Script that it took the place of,
                        not counting those that differ only in fingerprints.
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
                    name:
                      maxLength: 253
                      minLength: 1
                      type: string
                    parent:
                      description: Parent is the Script that it was made from, or
                        that it was to replace.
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
                    review:
                      description: Review says why it waits for a person to promote
                        it.
                      type: string
                    rolledBack:
                      description: RolledBack says why it was taken out of use.
                      type: string
                    run:
                      description: Run is the Run that learned it.
                      type: string
                    source:
                      description: Source is the digest of what it was learned from.
                      type: string
                    time:
                      format: date-time
                      type: string
                  required:
                  - name
                  - run
                  - source
                  - time
                  type: object
                type: array
              source:
                description: |-
                  Source is the digest of the url, prompt or tasks, output schema, input names and user's Script.
                  When it changes, what was learned is retired.
                type: string
              statistics:
                description: Statistics sum up the attempts since the prompt or the
                  user's Script last changed.
                properties:
                  explorations:
                    description: Explorations are those that yielded a Script.
                    properties:
                      count:
                        format: int64
                        type: integer
                      milliseconds:
                        format: int64
                        type: integer
                      usage:
                        description: Usage is what a Run spent on the model.
                        properties:
                          cost:
                            description: Cost is a decimal number, in the currency
                              of the model's prices. Without prices it is absent.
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
                    required:
                    - count
                    - milliseconds
                    type: object
                  failedReplays:
                    description: FailedReplays are the others.
                    properties:
                      count:
                        format: int64
                        type: integer
                      milliseconds:
                        format: int64
                        type: integer
                      usage:
                        description: Usage is what a Run spent on the model.
                        properties:
                          cost:
                            description: Cost is a decimal number, in the currency
                              of the model's prices. Without prices it is absent.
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
                    required:
                    - count
                    - milliseconds
                    type: object
                  replays:
                    description: Replays are those that passed.
                    properties:
                      count:
                        format: int64
                        type: integer
                      milliseconds:
                        format: int64
                        type: integer
                      usage:
                        description: Usage is what a Run spent on the model.
                        properties:
                          cost:
                            description: Cost is a decimal number, in the currency
                              of the model's prices. Without prices it is absent.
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
                    required:
                    - count
                    - milliseconds
                    type: object
                  steps:
                    description: Steps holds at most 100 steps, and prefers those
                      that have failed, been recovered or been skipped.
                    items:
                      description: StepStatistics counts the replays in which one
                        step went each way.
                      properties:
                        alternative:
                          description: Alternative counts the replays that used one
                            of its alternative targets.
                          format: int64
                          type: integer
                        failed:
                          format: int64
                          type: integer
                        key:
                          description: Key stays the same when a revision moves the
                            step or gives it another target.
                          type: string
                        lastReplay:
                          description: LastReplay is the number of the last replay
                            that came to it.
                          format: int64
                          type: integer
                        milliseconds:
                          format: int64
                          type: integer
                        reached:
                          description: Reached counts the replays that came to it.
                          format: int64
                          type: integer
                        recoveries:
                          description: Recoveries counts the steps that each rung
                            of the ladder has recovered.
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
                        skipped:
                          format: int64
                          type: integer
                        taken:
                          format: int64
                          type: integer
                        title:
                          type: string
                        when:
                          description: When is the condition under which it is taken.
                          type: string
                      required:
                      - key
                      - lastReplay
                      - milliseconds
                      - reached
                      - title
                      type: object
                    type: array
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
