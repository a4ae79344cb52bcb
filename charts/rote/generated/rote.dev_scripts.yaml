---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: scripts.rote.dev
spec:
  group: rote.dev
  names:
    categories:
    - rote
    kind: Script
    listKind: ScriptList
    plural: scripts
    singular: script
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.steps
      name: Steps
      type: integer
    - jsonPath: .status.digest
      name: Digest
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'Script is how an Automation is done: steps that replay with
          no model.'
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
            description: ScriptSpec is a Script's inputs and steps.
            properties:
              blocks:
                description: Blocks are named lists of steps, for call, forEach, paginate
                  and interrupts.
                items:
                  description: Block is a named list of steps.
                  properties:
                    name:
                      maxLength: 63
                      minLength: 1
                      type: string
                    steps:
                      items:
                        description: Step is one action.
                        properties:
                          action:
                            description: Action is what a step does.
                            enum:
                            - goto
                            - back
                            - reload
                            - newTab
                            - closeTab
                            - click
                            - hover
                            - drag
                            - scroll
                            - fill
                            - press
                            - select
                            - check
                            - uncheck
                            - upload
                            - download
                            - assert
                            - extract
                            - call
                            - forEach
                            - paginate
                            - ask
                            - human
                            - finish
                            type: string
                          all:
                            description: All makes an extract save a list of every
                              match. Inside a loop it appends.
                            type: boolean
                          alternatives:
                            description: Alternatives are targets that the step has
                              had on other layouts of the page. They are tried when
                              Target is missing.
                            items:
                              description: Target says which element a step means.
                                More than one visible match is an error.
                              properties:
                                altText:
                                  type: string
                                css:
                                  type: string
                                fingerprint:
                                  description: Fingerprint describes the element as
                                    a passing Run saw it, for finding it again.
                                  properties:
                                    marks:
                                      description: |-
                                        Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                        after the version of their format.
                                      type: string
                                    name:
                                      description: Name is the accessible name. What
                                        looks like data is "…", and a name that is
                                        all data is left out.
                                      type: string
                                    risk:
                                      description: Risk is what the step's risk on
                                        this element was worked out to be.
                                      type: string
                                    role:
                                      type: string
                                  type: object
                                hasText:
                                  description: HasText keeps the matches that contain
                                    this text.
                                  type: string
                                label:
                                  description: Label is the text of the element's
                                    label, or its aria-label.
                                  type: string
                                match:
                                  description: |-
                                    Match is the rule by which a target's texts are compared. By default the whole text
                                    must match, ignoring case and spacing, and hasText matches whole words.
                                  enum:
                                  - contains
                                  - exact
                                  - regex
                                  type: string
                                name:
                                  description: Name is the accessible name that goes
                                    with role.
                                  type: string
                                nth:
                                  description: Nth picks one of several matches, from
                                    0. A negative number counts from the end.
                                  format: int32
                                  type: integer
                                placeholder:
                                  type: string
                                ref:
                                  description: Ref is the current element of the forEach
                                    that has this name in as.
                                  type: string
                                role:
                                  description: Role is an ARIA role.
                                  type: string
                                testId:
                                  description: TestID is the element's data-testid.
                                  type: string
                                text:
                                  description: Text is the element's own text.
                                  type: string
                                title:
                                  type: string
                                within:
                                  description: Within lists the enclosing targets,
                                    outermost first. One that is an iframe enters
                                    it.
                                  items:
                                    description: Locator is one level of a target.
                                      Its texts are templates.
                                    properties:
                                      altText:
                                        type: string
                                      css:
                                        type: string
                                      hasText:
                                        description: HasText keeps the matches that
                                          contain this text.
                                        type: string
                                      label:
                                        description: Label is the text of the element's
                                          label, or its aria-label.
                                        type: string
                                      match:
                                        description: |-
                                          Match is the rule by which a target's texts are compared. By default the whole text
                                          must match, ignoring case and spacing, and hasText matches whole words.
                                        enum:
                                        - contains
                                        - exact
                                        - regex
                                        type: string
                                      name:
                                        description: Name is the accessible name that
                                          goes with role.
                                        type: string
                                      nth:
                                        description: Nth picks one of several matches,
                                          from 0. A negative number counts from the
                                          end.
                                        format: int32
                                        type: integer
                                      placeholder:
                                        type: string
                                      ref:
                                        description: Ref is the current element of
                                          the forEach that has this name in as.
                                        type: string
                                      role:
                                        description: Role is an ARIA role.
                                        type: string
                                      testId:
                                        description: TestID is the element's data-testid.
                                        type: string
                                      text:
                                        description: Text is the element's own text.
                                        type: string
                                      title:
                                        type: string
                                      xpath:
                                        type: string
                                    type: object
                                    x-kubernetes-validations:
                                    - message: give exactly one of role, label, text,
                                        placeholder, altText, title, testId, css,
                                        xpath and ref
                                      rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                        == 1
                                  maxItems: 4
                                  type: array
                                xpath:
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: give exactly one of role, label, text, placeholder,
                                  altText, title, testId, css, xpath and ref
                                rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                  == 1
                            maxItems: 2
                            type: array
                          as:
                            description: As names the current item of a forEach.
                            maxLength: 63
                            pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            type: string
                          block:
                            description: Block names the steps that a call, forEach
                              or paginate runs.
                            maxLength: 63
                            type: string
                          button:
                            description: Button is the mouse button of a click. The
                              default is left.
                            enum:
                            - left
                            - right
                            - middle
                            type: string
                          count:
                            description: Count is 2 for a double click.
                            format: int32
                            maximum: 3
                            minimum: 1
                            type: integer
                          dialog:
                            description: Dialog answers the question that the step
                              makes the page ask.
                            properties:
                              accept:
                                type: boolean
                              text:
                                description: Text is typed into a prompt, as a template.
                                type: string
                            type: object
                          expect:
                            description: Expect is what an assert checks on the page.
                            properties:
                              aria:
                                description: Aria is an outline of roles and names,
                                  in Playwright's form, that the target must contain.
                                type: string
                              checked:
                                description: Checked is the state of a checkbox, radio
                                  button or switch.
                                type: boolean
                              containsText:
                                description: ContainsText is a part of the target's
                                  text.
                                type: string
                              count:
                                description: Count is how many visible elements match
                                  the target.
                                format: int32
                                minimum: 0
                                type: integer
                              text:
                                description: Text is the target's whole text, ignoring
                                  case and spacing.
                                type: string
                              title:
                                description: Title is the page's title.
                                type: string
                              url:
                                description: URL is the tab's address, or its path
                                  if it starts with a slash. A query counts only where
                                  one is given.
                                type: string
                              value:
                                description: Value is the value of a field.
                                type: string
                              visible:
                                description: Visible says whether the target shows.
                                type: boolean
                            type: object
                          fields:
                            description: Fields make an object of each match of an
                              extract.
                            items:
                              description: Field is one value that an extract reads
                                from each match.
                              properties:
                                attribute:
                                  description: Attribute is read in place of the text.
                                  type: string
                                locale:
                                  description: Locale says how numbers and dates are
                                    written, such as de-DE.
                                  type: string
                                name:
                                  maxLength: 63
                                  minLength: 1
                                  type: string
                                optional:
                                  description: Optional lets a match lack the field,
                                    which is then null.
                                  type: boolean
                                pattern:
                                  description: Pattern is a regular expression in
                                    RE2's syntax, as a template. The field is its
                                    first group, or else all that it matches.
                                  type: string
                                target:
                                  description: Target is relative to the match. Without
                                    one, the field reads the match itself.
                                  properties:
                                    altText:
                                      type: string
                                    css:
                                      type: string
                                    fingerprint:
                                      description: Fingerprint describes the element
                                        as a passing Run saw it, for finding it again.
                                      properties:
                                        marks:
                                          description: |-
                                            Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                            after the version of their format.
                                          type: string
                                        name:
                                          description: Name is the accessible name.
                                            What looks like data is "…", and a name
                                            that is all data is left out.
                                          type: string
                                        risk:
                                          description: Risk is what the step's risk
                                            on this element was worked out to be.
                                          type: string
                                        role:
                                          type: string
                                      type: object
                                    hasText:
                                      description: HasText keeps the matches that
                                        contain this text.
                                      type: string
                                    label:
                                      description: Label is the text of the element's
                                        label, or its aria-label.
                                      type: string
                                    match:
                                      description: |-
                                        Match is the rule by which a target's texts are compared. By default the whole text
                                        must match, ignoring case and spacing, and hasText matches whole words.
                                      enum:
                                      - contains
                                      - exact
                                      - regex
                                      type: string
                                    name:
                                      description: Name is the accessible name that
                                        goes with role.
                                      type: string
                                    nth:
                                      description: Nth picks one of several matches,
                                        from 0. A negative number counts from the
                                        end.
                                      format: int32
                                      type: integer
                                    placeholder:
                                      type: string
                                    ref:
                                      description: Ref is the current element of the
                                        forEach that has this name in as.
                                      type: string
                                    role:
                                      description: Role is an ARIA role.
                                      type: string
                                    testId:
                                      description: TestID is the element's data-testid.
                                      type: string
                                    text:
                                      description: Text is the element's own text.
                                      type: string
                                    title:
                                      type: string
                                    within:
                                      description: Within lists the enclosing targets,
                                        outermost first. One that is an iframe enters
                                        it.
                                      items:
                                        description: Locator is one level of a target.
                                          Its texts are templates.
                                        properties:
                                          altText:
                                            type: string
                                          css:
                                            type: string
                                          hasText:
                                            description: HasText keeps the matches
                                              that contain this text.
                                            type: string
                                          label:
                                            description: Label is the text of the
                                              element's label, or its aria-label.
                                            type: string
                                          match:
                                            description: |-
                                              Match is the rule by which a target's texts are compared. By default the whole text
                                              must match, ignoring case and spacing, and hasText matches whole words.
                                            enum:
                                            - contains
                                            - exact
                                            - regex
                                            type: string
                                          name:
                                            description: Name is the accessible name
                                              that goes with role.
                                            type: string
                                          nth:
                                            description: Nth picks one of several
                                              matches, from 0. A negative number counts
                                              from the end.
                                            format: int32
                                            type: integer
                                          placeholder:
                                            type: string
                                          ref:
                                            description: Ref is the current element
                                              of the forEach that has this name in
                                              as.
                                            type: string
                                          role:
                                            description: Role is an ARIA role.
                                            type: string
                                          testId:
                                            description: TestID is the element's data-testid.
                                            type: string
                                          text:
                                            description: Text is the element's own
                                              text.
                                            type: string
                                          title:
                                            type: string
                                          xpath:
                                            type: string
                                        type: object
                                        x-kubernetes-validations:
                                        - message: give exactly one of role, label,
                                            text, placeholder, altText, title, testId,
                                            css, xpath and ref
                                          rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                            == 1
                                      maxItems: 4
                                      type: array
                                    xpath:
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: give exactly one of role, label, text,
                                      placeholder, altText, title, testId, css, xpath
                                      and ref
                                    rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                      == 1
                                type:
                                  description: Type defaults to string.
                                  enum:
                                  - string
                                  - number
                                  - integer
                                  - boolean
                                  - money
                                  - date
                                  type: string
                              required:
                              - name
                              type: object
                            maxItems: 32
                            type: array
                          file:
                            description: File is the download or file input that an
                              extract reads, as a template.
                            type: string
                          fileName:
                            description: FileName names a download, as a template.
                              The default is the site's name for it.
                            type: string
                          guard:
                            description: |-
                              Guard names the input that an assert checks against the values which the Script was learned for.
                              With any other value the agent takes over, and adds a branch.
                            type: string
                          intent:
                            description: Intent says what the step is for.
                            maxLength: 1024
                            type: string
                          limit:
                            description: Limit is how many matches an extract or a
                              forEach takes, or the pages at which a paginate fails.
                            format: int32
                            minimum: 1
                            type: integer
                          message:
                            description: Message is what a failed assert says, as
                              a template.
                            type: string
                          min:
                            description: Min is how many matches an extract or a forEach
                              waits for. For extract the default is 1.
                            format: int32
                            minimum: 0
                            type: integer
                          modifiers:
                            description: Modifiers are the keys held during a click.
                            items:
                              enum:
                              - Alt
                              - Control
                              - ControlOrMeta
                              - Meta
                              - Shift
                              type: string
                            maxItems: 5
                            type: array
                          once:
                            description: Once is a key, as a template. A step or call
                              that an earlier Run finished under it is skipped.
                            maxLength: 1024
                            type: string
                          opensTab:
                            description: OpensTab names the tab or pop-up that the
                              step opens.
                            maxLength: 63
                            type: string
                          optional:
                            description: Optional skips the step if the settled page
                              lacks its target.
                            type: boolean
                          outcome:
                            description: Outcome is a code of the Automation's outcomes,
                              with which a finish or a failed assert ends the Run.
                            maxLength: 63
                            type: string
                          over:
                            description: Over is a CEL expression that gives the list
                              of a forEach.
                            type: string
                          position:
                            description: Position is where to click, hover or drop
                              within the element, or the offset to scroll to.
                            properties:
                              left:
                                format: int32
                                type: integer
                              top:
                                format: int32
                                type: integer
                            type: object
                          risk:
                            description: Risk replaces the risk that Rote works out
                              from the step and the live element.
                            enum:
                            - safe
                            - review
                            - approval
                            type: string
                          saveAs:
                            description: SaveAs keeps the step's result under this
                              name, for later steps and the output.
                            maxLength: 63
                            pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            type: string
                          tab:
                            description: Tab is the tab that the step acts in. The
                              default is main.
                            maxLength: 63
                            type: string
                          target:
                            description: Target is the element to act on.
                            properties:
                              altText:
                                type: string
                              css:
                                type: string
                              fingerprint:
                                description: Fingerprint describes the element as
                                  a passing Run saw it, for finding it again.
                                properties:
                                  marks:
                                    description: |-
                                      Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                      after the version of their format.
                                    type: string
                                  name:
                                    description: Name is the accessible name. What
                                      looks like data is "…", and a name that is all
                                      data is left out.
                                    type: string
                                  risk:
                                    description: Risk is what the step's risk on this
                                      element was worked out to be.
                                    type: string
                                  role:
                                    type: string
                                type: object
                              hasText:
                                description: HasText keeps the matches that contain
                                  this text.
                                type: string
                              label:
                                description: Label is the text of the element's label,
                                  or its aria-label.
                                type: string
                              match:
                                description: |-
                                  Match is the rule by which a target's texts are compared. By default the whole text
                                  must match, ignoring case and spacing, and hasText matches whole words.
                                enum:
                                - contains
                                - exact
                                - regex
                                type: string
                              name:
                                description: Name is the accessible name that goes
                                  with role.
                                type: string
                              nth:
                                description: Nth picks one of several matches, from
                                  0. A negative number counts from the end.
                                format: int32
                                type: integer
                              placeholder:
                                type: string
                              ref:
                                description: Ref is the current element of the forEach
                                  that has this name in as.
                                type: string
                              role:
                                description: Role is an ARIA role.
                                type: string
                              testId:
                                description: TestID is the element's data-testid.
                                type: string
                              text:
                                description: Text is the element's own text.
                                type: string
                              title:
                                type: string
                              within:
                                description: Within lists the enclosing targets, outermost
                                  first. One that is an iframe enters it.
                                items:
                                  description: Locator is one level of a target. Its
                                    texts are templates.
                                  properties:
                                    altText:
                                      type: string
                                    css:
                                      type: string
                                    hasText:
                                      description: HasText keeps the matches that
                                        contain this text.
                                      type: string
                                    label:
                                      description: Label is the text of the element's
                                        label, or its aria-label.
                                      type: string
                                    match:
                                      description: |-
                                        Match is the rule by which a target's texts are compared. By default the whole text
                                        must match, ignoring case and spacing, and hasText matches whole words.
                                      enum:
                                      - contains
                                      - exact
                                      - regex
                                      type: string
                                    name:
                                      description: Name is the accessible name that
                                        goes with role.
                                      type: string
                                    nth:
                                      description: Nth picks one of several matches,
                                        from 0. A negative number counts from the
                                        end.
                                      format: int32
                                      type: integer
                                    placeholder:
                                      type: string
                                    ref:
                                      description: Ref is the current element of the
                                        forEach that has this name in as.
                                      type: string
                                    role:
                                      description: Role is an ARIA role.
                                      type: string
                                    testId:
                                      description: TestID is the element's data-testid.
                                      type: string
                                    text:
                                      description: Text is the element's own text.
                                      type: string
                                    title:
                                      type: string
                                    xpath:
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: give exactly one of role, label, text,
                                      placeholder, altText, title, testId, css, xpath
                                      and ref
                                    rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                      == 1
                                maxItems: 4
                                type: array
                              xpath:
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of role, label, text, placeholder,
                                altText, title, testId, css, xpath and ref
                              rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                == 1
                          task:
                            description: Task is the task of the Automation that the
                              step belongs to. What it saves is output under that
                              name.
                            maxLength: 63
                            type: string
                          that:
                            description: That is a CEL expression that an assert checks.
                            type: string
                          timeout:
                            description: Timeout limits the step. The default is 30s.
                            pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                            type: string
                          to:
                            description: To is where a drag ends, or what a scroll
                              goes on until it shows.
                            properties:
                              altText:
                                type: string
                              css:
                                type: string
                              fingerprint:
                                description: Fingerprint describes the element as
                                  a passing Run saw it, for finding it again.
                                properties:
                                  marks:
                                    description: |-
                                      Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                      after the version of their format.
                                    type: string
                                  name:
                                    description: Name is the accessible name. What
                                      looks like data is "…", and a name that is all
                                      data is left out.
                                    type: string
                                  risk:
                                    description: Risk is what the step's risk on this
                                      element was worked out to be.
                                    type: string
                                  role:
                                    type: string
                                type: object
                              hasText:
                                description: HasText keeps the matches that contain
                                  this text.
                                type: string
                              label:
                                description: Label is the text of the element's label,
                                  or its aria-label.
                                type: string
                              match:
                                description: |-
                                  Match is the rule by which a target's texts are compared. By default the whole text
                                  must match, ignoring case and spacing, and hasText matches whole words.
                                enum:
                                - contains
                                - exact
                                - regex
                                type: string
                              name:
                                description: Name is the accessible name that goes
                                  with role.
                                type: string
                              nth:
                                description: Nth picks one of several matches, from
                                  0. A negative number counts from the end.
                                format: int32
                                type: integer
                              placeholder:
                                type: string
                              ref:
                                description: Ref is the current element of the forEach
                                  that has this name in as.
                                type: string
                              role:
                                description: Role is an ARIA role.
                                type: string
                              testId:
                                description: TestID is the element's data-testid.
                                type: string
                              text:
                                description: Text is the element's own text.
                                type: string
                              title:
                                type: string
                              within:
                                description: Within lists the enclosing targets, outermost
                                  first. One that is an iframe enters it.
                                items:
                                  description: Locator is one level of a target. Its
                                    texts are templates.
                                  properties:
                                    altText:
                                      type: string
                                    css:
                                      type: string
                                    hasText:
                                      description: HasText keeps the matches that
                                        contain this text.
                                      type: string
                                    label:
                                      description: Label is the text of the element's
                                        label, or its aria-label.
                                      type: string
                                    match:
                                      description: |-
                                        Match is the rule by which a target's texts are compared. By default the whole text
                                        must match, ignoring case and spacing, and hasText matches whole words.
                                      enum:
                                      - contains
                                      - exact
                                      - regex
                                      type: string
                                    name:
                                      description: Name is the accessible name that
                                        goes with role.
                                      type: string
                                    nth:
                                      description: Nth picks one of several matches,
                                        from 0. A negative number counts from the
                                        end.
                                      format: int32
                                      type: integer
                                    placeholder:
                                      type: string
                                    ref:
                                      description: Ref is the current element of the
                                        forEach that has this name in as.
                                      type: string
                                    role:
                                      description: Role is an ARIA role.
                                      type: string
                                    testId:
                                      description: TestID is the element's data-testid.
                                      type: string
                                    text:
                                      description: Text is the element's own text.
                                      type: string
                                    title:
                                      type: string
                                    xpath:
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: give exactly one of role, label, text,
                                      placeholder, altText, title, testId, css, xpath
                                      and ref
                                    rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                      == 1
                                maxItems: 4
                                type: array
                              xpath:
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of role, label, text, placeholder,
                                altText, title, testId, css, xpath and ref
                              rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                == 1
                          until:
                            description: Until is a CEL expression that ends a paginate.
                              It is checked after each page.
                            type: string
                          value:
                            description: Value is the address, text, key, option or
                              file, as a template.
                            maxLength: 65536
                            type: string
                          values:
                            description: Values are several options for select, or
                              files for upload.
                            items:
                              type: string
                            maxItems: 100
                            type: array
                          when:
                            description: When is a CEL expression. The step is skipped
                              unless it holds.
                            type: string
                          whenVisible:
                            description: WhenVisible skips the step unless the settled
                              page shows this target.
                            properties:
                              altText:
                                type: string
                              css:
                                type: string
                              fingerprint:
                                description: Fingerprint describes the element as
                                  a passing Run saw it, for finding it again.
                                properties:
                                  marks:
                                    description: |-
                                      Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                      after the version of their format.
                                    type: string
                                  name:
                                    description: Name is the accessible name. What
                                      looks like data is "…", and a name that is all
                                      data is left out.
                                    type: string
                                  risk:
                                    description: Risk is what the step's risk on this
                                      element was worked out to be.
                                    type: string
                                  role:
                                    type: string
                                type: object
                              hasText:
                                description: HasText keeps the matches that contain
                                  this text.
                                type: string
                              label:
                                description: Label is the text of the element's label,
                                  or its aria-label.
                                type: string
                              match:
                                description: |-
                                  Match is the rule by which a target's texts are compared. By default the whole text
                                  must match, ignoring case and spacing, and hasText matches whole words.
                                enum:
                                - contains
                                - exact
                                - regex
                                type: string
                              name:
                                description: Name is the accessible name that goes
                                  with role.
                                type: string
                              nth:
                                description: Nth picks one of several matches, from
                                  0. A negative number counts from the end.
                                format: int32
                                type: integer
                              placeholder:
                                type: string
                              ref:
                                description: Ref is the current element of the forEach
                                  that has this name in as.
                                type: string
                              role:
                                description: Role is an ARIA role.
                                type: string
                              testId:
                                description: TestID is the element's data-testid.
                                type: string
                              text:
                                description: Text is the element's own text.
                                type: string
                              title:
                                type: string
                              within:
                                description: Within lists the enclosing targets, outermost
                                  first. One that is an iframe enters it.
                                items:
                                  description: Locator is one level of a target. Its
                                    texts are templates.
                                  properties:
                                    altText:
                                      type: string
                                    css:
                                      type: string
                                    hasText:
                                      description: HasText keeps the matches that
                                        contain this text.
                                      type: string
                                    label:
                                      description: Label is the text of the element's
                                        label, or its aria-label.
                                      type: string
                                    match:
                                      description: |-
                                        Match is the rule by which a target's texts are compared. By default the whole text
                                        must match, ignoring case and spacing, and hasText matches whole words.
                                      enum:
                                      - contains
                                      - exact
                                      - regex
                                      type: string
                                    name:
                                      description: Name is the accessible name that
                                        goes with role.
                                      type: string
                                    nth:
                                      description: Nth picks one of several matches,
                                        from 0. A negative number counts from the
                                        end.
                                      format: int32
                                      type: integer
                                    placeholder:
                                      type: string
                                    ref:
                                      description: Ref is the current element of the
                                        forEach that has this name in as.
                                      type: string
                                    role:
                                      description: Role is an ARIA role.
                                      type: string
                                    testId:
                                      description: TestID is the element's data-testid.
                                      type: string
                                    text:
                                      description: Text is the element's own text.
                                      type: string
                                    title:
                                      type: string
                                    xpath:
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: give exactly one of role, label, text,
                                      placeholder, altText, title, testId, css, xpath
                                      and ref
                                    rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                      == 1
                                maxItems: 4
                                type: array
                              xpath:
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of role, label, text, placeholder,
                                altText, title, testId, css, xpath and ref
                              rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                == 1
                        required:
                        - action
                        type: object
                      maxItems: 100
                      minItems: 1
                      type: array
                  required:
                  - name
                  - steps
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              explored:
                description: Explored holds, for each path that was explored, the
                  inputs that made its choices, as expressions with their values.
                items:
                  additionalProperties:
                    type: string
                  type: object
                maxItems: 200
                type: array
              inputs:
                description: Inputs are the names that the steps' templates may use.
                items:
                  description: ScriptInput declares one input of a Script.
                  properties:
                    name:
                      maxLength: 63
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                    secret:
                      description: Secret says that the value comes from a Secret,
                        and may appear only as a bare template.
                      type: boolean
                  required:
                  - name
                  type: object
                maxItems: 500
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              interrupts:
                description: Interrupts are checked when a step cannot go on.
                items:
                  description: Interrupt deals with something that may get in the
                    way of any step, such as a banner.
                  properties:
                    block:
                      description: Block runs once, and then the step is tried again.
                      maxLength: 63
                      type: string
                    target:
                      description: Target is what shows when the interrupt applies.
                      properties:
                        altText:
                          type: string
                        css:
                          type: string
                        fingerprint:
                          description: Fingerprint describes the element as a passing
                            Run saw it, for finding it again.
                          properties:
                            marks:
                              description: |-
                                Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                after the version of their format.
                              type: string
                            name:
                              description: Name is the accessible name. What looks
                                like data is "…", and a name that is all data is left
                                out.
                              type: string
                            risk:
                              description: Risk is what the step's risk on this element
                                was worked out to be.
                              type: string
                            role:
                              type: string
                          type: object
                        hasText:
                          description: HasText keeps the matches that contain this
                            text.
                          type: string
                        label:
                          description: Label is the text of the element's label, or
                            its aria-label.
                          type: string
                        match:
                          description: |-
                            Match is the rule by which a target's texts are compared. By default the whole text
                            must match, ignoring case and spacing, and hasText matches whole words.
                          enum:
                          - contains
                          - exact
                          - regex
                          type: string
                        name:
                          description: Name is the accessible name that goes with
                            role.
                          type: string
                        nth:
                          description: Nth picks one of several matches, from 0. A
                            negative number counts from the end.
                          format: int32
                          type: integer
                        placeholder:
                          type: string
                        ref:
                          description: Ref is the current element of the forEach that
                            has this name in as.
                          type: string
                        role:
                          description: Role is an ARIA role.
                          type: string
                        testId:
                          description: TestID is the element's data-testid.
                          type: string
                        text:
                          description: Text is the element's own text.
                          type: string
                        title:
                          type: string
                        within:
                          description: Within lists the enclosing targets, outermost
                            first. One that is an iframe enters it.
                          items:
                            description: Locator is one level of a target. Its texts
                              are templates.
                            properties:
                              altText:
                                type: string
                              css:
                                type: string
                              hasText:
                                description: HasText keeps the matches that contain
                                  this text.
                                type: string
                              label:
                                description: Label is the text of the element's label,
                                  or its aria-label.
                                type: string
                              match:
                                description: |-
                                  Match is the rule by which a target's texts are compared. By default the whole text
                                  must match, ignoring case and spacing, and hasText matches whole words.
                                enum:
                                - contains
                                - exact
                                - regex
                                type: string
                              name:
                                description: Name is the accessible name that goes
                                  with role.
                                type: string
                              nth:
                                description: Nth picks one of several matches, from
                                  0. A negative number counts from the end.
                                format: int32
                                type: integer
                              placeholder:
                                type: string
                              ref:
                                description: Ref is the current element of the forEach
                                  that has this name in as.
                                type: string
                              role:
                                description: Role is an ARIA role.
                                type: string
                              testId:
                                description: TestID is the element's data-testid.
                                type: string
                              text:
                                description: Text is the element's own text.
                                type: string
                              title:
                                type: string
                              xpath:
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of role, label, text, placeholder,
                                altText, title, testId, css, xpath and ref
                              rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                == 1
                          maxItems: 4
                          type: array
                        xpath:
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: give exactly one of role, label, text, placeholder,
                          altText, title, testId, css, xpath and ref
                        rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                          == 1
                  required:
                  - block
                  - target
                  type: object
                maxItems: 32
                type: array
              output:
                description: Output is a CEL expression that gives the Run's output.
                  The default is the saved values.
                type: string
              steps:
                description: Steps run in order.
                items:
                  description: Step is one action.
                  properties:
                    action:
                      description: Action is what a step does.
                      enum:
                      - goto
                      - back
                      - reload
                      - newTab
                      - closeTab
                      - click
                      - hover
                      - drag
                      - scroll
                      - fill
                      - press
                      - select
                      - check
                      - uncheck
                      - upload
                      - download
                      - assert
                      - extract
                      - call
                      - forEach
                      - paginate
                      - ask
                      - human
                      - finish
                      type: string
                    all:
                      description: All makes an extract save a list of every match.
                        Inside a loop it appends.
                      type: boolean
                    alternatives:
                      description: Alternatives are targets that the step has had
                        on other layouts of the page. They are tried when Target is
                        missing.
                      items:
                        description: Target says which element a step means. More
                          than one visible match is an error.
                        properties:
                          altText:
                            type: string
                          css:
                            type: string
                          fingerprint:
                            description: Fingerprint describes the element as a passing
                              Run saw it, for finding it again.
                            properties:
                              marks:
                                description: |-
                                  Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                  after the version of their format.
                                type: string
                              name:
                                description: Name is the accessible name. What looks
                                  like data is "…", and a name that is all data is
                                  left out.
                                type: string
                              risk:
                                description: Risk is what the step's risk on this
                                  element was worked out to be.
                                type: string
                              role:
                                type: string
                            type: object
                          hasText:
                            description: HasText keeps the matches that contain this
                              text.
                            type: string
                          label:
                            description: Label is the text of the element's label,
                              or its aria-label.
                            type: string
                          match:
                            description: |-
                              Match is the rule by which a target's texts are compared. By default the whole text
                              must match, ignoring case and spacing, and hasText matches whole words.
                            enum:
                            - contains
                            - exact
                            - regex
                            type: string
                          name:
                            description: Name is the accessible name that goes with
                              role.
                            type: string
                          nth:
                            description: Nth picks one of several matches, from 0.
                              A negative number counts from the end.
                            format: int32
                            type: integer
                          placeholder:
                            type: string
                          ref:
                            description: Ref is the current element of the forEach
                              that has this name in as.
                            type: string
                          role:
                            description: Role is an ARIA role.
                            type: string
                          testId:
                            description: TestID is the element's data-testid.
                            type: string
                          text:
                            description: Text is the element's own text.
                            type: string
                          title:
                            type: string
                          within:
                            description: Within lists the enclosing targets, outermost
                              first. One that is an iframe enters it.
                            items:
                              description: Locator is one level of a target. Its texts
                                are templates.
                              properties:
                                altText:
                                  type: string
                                css:
                                  type: string
                                hasText:
                                  description: HasText keeps the matches that contain
                                    this text.
                                  type: string
                                label:
                                  description: Label is the text of the element's
                                    label, or its aria-label.
                                  type: string
                                match:
                                  description: |-
                                    Match is the rule by which a target's texts are compared. By default the whole text
                                    must match, ignoring case and spacing, and hasText matches whole words.
                                  enum:
                                  - contains
                                  - exact
                                  - regex
                                  type: string
                                name:
                                  description: Name is the accessible name that goes
                                    with role.
                                  type: string
                                nth:
                                  description: Nth picks one of several matches, from
                                    0. A negative number counts from the end.
                                  format: int32
                                  type: integer
                                placeholder:
                                  type: string
                                ref:
                                  description: Ref is the current element of the forEach
                                    that has this name in as.
                                  type: string
                                role:
                                  description: Role is an ARIA role.
                                  type: string
                                testId:
                                  description: TestID is the element's data-testid.
                                  type: string
                                text:
                                  description: Text is the element's own text.
                                  type: string
                                title:
                                  type: string
                                xpath:
                                  type: string
                              type: object
                              x-kubernetes-validations:
                              - message: give exactly one of role, label, text, placeholder,
                                  altText, title, testId, css, xpath and ref
                                rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                  == 1
                            maxItems: 4
                            type: array
                          xpath:
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: give exactly one of role, label, text, placeholder,
                            altText, title, testId, css, xpath and ref
                          rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                            == 1
                      maxItems: 2
                      type: array
                    as:
                      description: As names the current item of a forEach.
                      maxLength: 63
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                    block:
                      description: Block names the steps that a call, forEach or paginate
                        runs.
                      maxLength: 63
                      type: string
                    button:
                      description: Button is the mouse button of a click. The default
                        is left.
                      enum:
                      - left
                      - right
                      - middle
                      type: string
                    count:
                      description: Count is 2 for a double click.
                      format: int32
                      maximum: 3
                      minimum: 1
                      type: integer
                    dialog:
                      description: Dialog answers the question that the step makes
                        the page ask.
                      properties:
                        accept:
                          type: boolean
                        text:
                          description: Text is typed into a prompt, as a template.
                          type: string
                      type: object
                    expect:
                      description: Expect is what an assert checks on the page.
                      properties:
                        aria:
                          description: Aria is an outline of roles and names, in Playwright's
                            form, that the target must contain.
                          type: string
                        checked:
                          description: Checked is the state of a checkbox, radio button
                            or switch.
                          type: boolean
                        containsText:
                          description: ContainsText is a part of the target's text.
                          type: string
                        count:
                          description: Count is how many visible elements match the
                            target.
                          format: int32
                          minimum: 0
                          type: integer
                        text:
                          description: Text is the target's whole text, ignoring case
                            and spacing.
                          type: string
                        title:
                          description: Title is the page's title.
                          type: string
                        url:
                          description: URL is the tab's address, or its path if it
                            starts with a slash. A query counts only where one is
                            given.
                          type: string
                        value:
                          description: Value is the value of a field.
                          type: string
                        visible:
                          description: Visible says whether the target shows.
                          type: boolean
                      type: object
                    fields:
                      description: Fields make an object of each match of an extract.
                      items:
                        description: Field is one value that an extract reads from
                          each match.
                        properties:
                          attribute:
                            description: Attribute is read in place of the text.
                            type: string
                          locale:
                            description: Locale says how numbers and dates are written,
                              such as de-DE.
                            type: string
                          name:
                            maxLength: 63
                            minLength: 1
                            type: string
                          optional:
                            description: Optional lets a match lack the field, which
                              is then null.
                            type: boolean
                          pattern:
                            description: Pattern is a regular expression in RE2's
                              syntax, as a template. The field is its first group,
                              or else all that it matches.
                            type: string
                          target:
                            description: Target is relative to the match. Without
                              one, the field reads the match itself.
                            properties:
                              altText:
                                type: string
                              css:
                                type: string
                              fingerprint:
                                description: Fingerprint describes the element as
                                  a passing Run saw it, for finding it again.
                                properties:
                                  marks:
                                    description: |-
                                      Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                      after the version of their format.
                                    type: string
                                  name:
                                    description: Name is the accessible name. What
                                      looks like data is "…", and a name that is all
                                      data is left out.
                                    type: string
                                  risk:
                                    description: Risk is what the step's risk on this
                                      element was worked out to be.
                                    type: string
                                  role:
                                    type: string
                                type: object
                              hasText:
                                description: HasText keeps the matches that contain
                                  this text.
                                type: string
                              label:
                                description: Label is the text of the element's label,
                                  or its aria-label.
                                type: string
                              match:
                                description: |-
                                  Match is the rule by which a target's texts are compared. By default the whole text
                                  must match, ignoring case and spacing, and hasText matches whole words.
                                enum:
                                - contains
                                - exact
                                - regex
                                type: string
                              name:
                                description: Name is the accessible name that goes
                                  with role.
                                type: string
                              nth:
                                description: Nth picks one of several matches, from
                                  0. A negative number counts from the end.
                                format: int32
                                type: integer
                              placeholder:
                                type: string
                              ref:
                                description: Ref is the current element of the forEach
                                  that has this name in as.
                                type: string
                              role:
                                description: Role is an ARIA role.
                                type: string
                              testId:
                                description: TestID is the element's data-testid.
                                type: string
                              text:
                                description: Text is the element's own text.
                                type: string
                              title:
                                type: string
                              within:
                                description: Within lists the enclosing targets, outermost
                                  first. One that is an iframe enters it.
                                items:
                                  description: Locator is one level of a target. Its
                                    texts are templates.
                                  properties:
                                    altText:
                                      type: string
                                    css:
                                      type: string
                                    hasText:
                                      description: HasText keeps the matches that
                                        contain this text.
                                      type: string
                                    label:
                                      description: Label is the text of the element's
                                        label, or its aria-label.
                                      type: string
                                    match:
                                      description: |-
                                        Match is the rule by which a target's texts are compared. By default the whole text
                                        must match, ignoring case and spacing, and hasText matches whole words.
                                      enum:
                                      - contains
                                      - exact
                                      - regex
                                      type: string
                                    name:
                                      description: Name is the accessible name that
                                        goes with role.
                                      type: string
                                    nth:
                                      description: Nth picks one of several matches,
                                        from 0. A negative number counts from the
                                        end.
                                      format: int32
                                      type: integer
                                    placeholder:
                                      type: string
                                    ref:
                                      description: Ref is the current element of the
                                        forEach that has this name in as.
                                      type: string
                                    role:
                                      description: Role is an ARIA role.
                                      type: string
                                    testId:
                                      description: TestID is the element's data-testid.
                                      type: string
                                    text:
                                      description: Text is the element's own text.
                                      type: string
                                    title:
                                      type: string
                                    xpath:
                                      type: string
                                  type: object
                                  x-kubernetes-validations:
                                  - message: give exactly one of role, label, text,
                                      placeholder, altText, title, testId, css, xpath
                                      and ref
                                    rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                      == 1
                                maxItems: 4
                                type: array
                              xpath:
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of role, label, text, placeholder,
                                altText, title, testId, css, xpath and ref
                              rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                == 1
                          type:
                            description: Type defaults to string.
                            enum:
                            - string
                            - number
                            - integer
                            - boolean
                            - money
                            - date
                            type: string
                        required:
                        - name
                        type: object
                      maxItems: 32
                      type: array
                    file:
                      description: File is the download or file input that an extract
                        reads, as a template.
                      type: string
                    fileName:
                      description: FileName names a download, as a template. The default
                        is the site's name for it.
                      type: string
                    guard:
                      description: |-
                        Guard names the input that an assert checks against the values which the Script was learned for.
                        With any other value the agent takes over, and adds a branch.
                      type: string
                    intent:
                      description: Intent says what the step is for.
                      maxLength: 1024
                      type: string
                    limit:
                      description: Limit is how many matches an extract or a forEach
                        takes, or the pages at which a paginate fails.
                      format: int32
                      minimum: 1
                      type: integer
                    message:
                      description: Message is what a failed assert says, as a template.
                      type: string
                    min:
                      description: Min is how many matches an extract or a forEach
                        waits for. For extract the default is 1.
                      format: int32
                      minimum: 0
                      type: integer
                    modifiers:
                      description: Modifiers are the keys held during a click.
                      items:
                        enum:
                        - Alt
                        - Control
                        - ControlOrMeta
                        - Meta
                        - Shift
                        type: string
                      maxItems: 5
                      type: array
                    once:
                      description: Once is a key, as a template. A step or call that
                        an earlier Run finished under it is skipped.
                      maxLength: 1024
                      type: string
                    opensTab:
                      description: OpensTab names the tab or pop-up that the step
                        opens.
                      maxLength: 63
                      type: string
                    optional:
                      description: Optional skips the step if the settled page lacks
                        its target.
                      type: boolean
                    outcome:
                      description: Outcome is a code of the Automation's outcomes,
                        with which a finish or a failed assert ends the Run.
                      maxLength: 63
                      type: string
                    over:
                      description: Over is a CEL expression that gives the list of
                        a forEach.
                      type: string
                    position:
                      description: Position is where to click, hover or drop within
                        the element, or the offset to scroll to.
                      properties:
                        left:
                          format: int32
                          type: integer
                        top:
                          format: int32
                          type: integer
                      type: object
                    risk:
                      description: Risk replaces the risk that Rote works out from
                        the step and the live element.
                      enum:
                      - safe
                      - review
                      - approval
                      type: string
                    saveAs:
                      description: SaveAs keeps the step's result under this name,
                        for later steps and the output.
                      maxLength: 63
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                    tab:
                      description: Tab is the tab that the step acts in. The default
                        is main.
                      maxLength: 63
                      type: string
                    target:
                      description: Target is the element to act on.
                      properties:
                        altText:
                          type: string
                        css:
                          type: string
                        fingerprint:
                          description: Fingerprint describes the element as a passing
                            Run saw it, for finding it again.
                          properties:
                            marks:
                              description: |-
                                Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                after the version of their format.
                              type: string
                            name:
                              description: Name is the accessible name. What looks
                                like data is "…", and a name that is all data is left
                                out.
                              type: string
                            risk:
                              description: Risk is what the step's risk on this element
                                was worked out to be.
                              type: string
                            role:
                              type: string
                          type: object
                        hasText:
                          description: HasText keeps the matches that contain this
                            text.
                          type: string
                        label:
                          description: Label is the text of the element's label, or
                            its aria-label.
                          type: string
                        match:
                          description: |-
                            Match is the rule by which a target's texts are compared. By default the whole text
                            must match, ignoring case and spacing, and hasText matches whole words.
                          enum:
                          - contains
                          - exact
                          - regex
                          type: string
                        name:
                          description: Name is the accessible name that goes with
                            role.
                          type: string
                        nth:
                          description: Nth picks one of several matches, from 0. A
                            negative number counts from the end.
                          format: int32
                          type: integer
                        placeholder:
                          type: string
                        ref:
                          description: Ref is the current element of the forEach that
                            has this name in as.
                          type: string
                        role:
                          description: Role is an ARIA role.
                          type: string
                        testId:
                          description: TestID is the element's data-testid.
                          type: string
                        text:
                          description: Text is the element's own text.
                          type: string
                        title:
                          type: string
                        within:
                          description: Within lists the enclosing targets, outermost
                            first. One that is an iframe enters it.
                          items:
                            description: Locator is one level of a target. Its texts
                              are templates.
                            properties:
                              altText:
                                type: string
                              css:
                                type: string
                              hasText:
                                description: HasText keeps the matches that contain
                                  this text.
                                type: string
                              label:
                                description: Label is the text of the element's label,
                                  or its aria-label.
                                type: string
                              match:
                                description: |-
                                  Match is the rule by which a target's texts are compared. By default the whole text
                                  must match, ignoring case and spacing, and hasText matches whole words.
                                enum:
                                - contains
                                - exact
                                - regex
                                type: string
                              name:
                                description: Name is the accessible name that goes
                                  with role.
                                type: string
                              nth:
                                description: Nth picks one of several matches, from
                                  0. A negative number counts from the end.
                                format: int32
                                type: integer
                              placeholder:
                                type: string
                              ref:
                                description: Ref is the current element of the forEach
                                  that has this name in as.
                                type: string
                              role:
                                description: Role is an ARIA role.
                                type: string
                              testId:
                                description: TestID is the element's data-testid.
                                type: string
                              text:
                                description: Text is the element's own text.
                                type: string
                              title:
                                type: string
                              xpath:
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of role, label, text, placeholder,
                                altText, title, testId, css, xpath and ref
                              rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                == 1
                          maxItems: 4
                          type: array
                        xpath:
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: give exactly one of role, label, text, placeholder,
                          altText, title, testId, css, xpath and ref
                        rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                          == 1
                    task:
                      description: Task is the task of the Automation that the step
                        belongs to. What it saves is output under that name.
                      maxLength: 63
                      type: string
                    that:
                      description: That is a CEL expression that an assert checks.
                      type: string
                    timeout:
                      description: Timeout limits the step. The default is 30s.
                      pattern: ^([0-9]{1,5}(\.[0-9]{1,9})?(ms|s|m|h)){1,4}$
                      type: string
                    to:
                      description: To is where a drag ends, or what a scroll goes
                        on until it shows.
                      properties:
                        altText:
                          type: string
                        css:
                          type: string
                        fingerprint:
                          description: Fingerprint describes the element as a passing
                            Run saw it, for finding it again.
                          properties:
                            marks:
                              description: |-
                                Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                after the version of their format.
                              type: string
                            name:
                              description: Name is the accessible name. What looks
                                like data is "…", and a name that is all data is left
                                out.
                              type: string
                            risk:
                              description: Risk is what the step's risk on this element
                                was worked out to be.
                              type: string
                            role:
                              type: string
                          type: object
                        hasText:
                          description: HasText keeps the matches that contain this
                            text.
                          type: string
                        label:
                          description: Label is the text of the element's label, or
                            its aria-label.
                          type: string
                        match:
                          description: |-
                            Match is the rule by which a target's texts are compared. By default the whole text
                            must match, ignoring case and spacing, and hasText matches whole words.
                          enum:
                          - contains
                          - exact
                          - regex
                          type: string
                        name:
                          description: Name is the accessible name that goes with
                            role.
                          type: string
                        nth:
                          description: Nth picks one of several matches, from 0. A
                            negative number counts from the end.
                          format: int32
                          type: integer
                        placeholder:
                          type: string
                        ref:
                          description: Ref is the current element of the forEach that
                            has this name in as.
                          type: string
                        role:
                          description: Role is an ARIA role.
                          type: string
                        testId:
                          description: TestID is the element's data-testid.
                          type: string
                        text:
                          description: Text is the element's own text.
                          type: string
                        title:
                          type: string
                        within:
                          description: Within lists the enclosing targets, outermost
                            first. One that is an iframe enters it.
                          items:
                            description: Locator is one level of a target. Its texts
                              are templates.
                            properties:
                              altText:
                                type: string
                              css:
                                type: string
                              hasText:
                                description: HasText keeps the matches that contain
                                  this text.
                                type: string
                              label:
                                description: Label is the text of the element's label,
                                  or its aria-label.
                                type: string
                              match:
                                description: |-
                                  Match is the rule by which a target's texts are compared. By default the whole text
                                  must match, ignoring case and spacing, and hasText matches whole words.
                                enum:
                                - contains
                                - exact
                                - regex
                                type: string
                              name:
                                description: Name is the accessible name that goes
                                  with role.
                                type: string
                              nth:
                                description: Nth picks one of several matches, from
                                  0. A negative number counts from the end.
                                format: int32
                                type: integer
                              placeholder:
                                type: string
                              ref:
                                description: Ref is the current element of the forEach
                                  that has this name in as.
                                type: string
                              role:
                                description: Role is an ARIA role.
                                type: string
                              testId:
                                description: TestID is the element's data-testid.
                                type: string
                              text:
                                description: Text is the element's own text.
                                type: string
                              title:
                                type: string
                              xpath:
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of role, label, text, placeholder,
                                altText, title, testId, css, xpath and ref
                              rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                == 1
                          maxItems: 4
                          type: array
                        xpath:
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: give exactly one of role, label, text, placeholder,
                          altText, title, testId, css, xpath and ref
                        rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                          == 1
                    until:
                      description: Until is a CEL expression that ends a paginate.
                        It is checked after each page.
                      type: string
                    value:
                      description: Value is the address, text, key, option or file,
                        as a template.
                      maxLength: 65536
                      type: string
                    values:
                      description: Values are several options for select, or files
                        for upload.
                      items:
                        type: string
                      maxItems: 100
                      type: array
                    when:
                      description: When is a CEL expression. The step is skipped unless
                        it holds.
                      type: string
                    whenVisible:
                      description: WhenVisible skips the step unless the settled page
                        shows this target.
                      properties:
                        altText:
                          type: string
                        css:
                          type: string
                        fingerprint:
                          description: Fingerprint describes the element as a passing
                            Run saw it, for finding it again.
                          properties:
                            marks:
                              description: |-
                                Marks holds short hashes of the element's attributes and surroundings, its rivals and its page,
                                after the version of their format.
                              type: string
                            name:
                              description: Name is the accessible name. What looks
                                like data is "…", and a name that is all data is left
                                out.
                              type: string
                            risk:
                              description: Risk is what the step's risk on this element
                                was worked out to be.
                              type: string
                            role:
                              type: string
                          type: object
                        hasText:
                          description: HasText keeps the matches that contain this
                            text.
                          type: string
                        label:
                          description: Label is the text of the element's label, or
                            its aria-label.
                          type: string
                        match:
                          description: |-
                            Match is the rule by which a target's texts are compared. By default the whole text
                            must match, ignoring case and spacing, and hasText matches whole words.
                          enum:
                          - contains
                          - exact
                          - regex
                          type: string
                        name:
                          description: Name is the accessible name that goes with
                            role.
                          type: string
                        nth:
                          description: Nth picks one of several matches, from 0. A
                            negative number counts from the end.
                          format: int32
                          type: integer
                        placeholder:
                          type: string
                        ref:
                          description: Ref is the current element of the forEach that
                            has this name in as.
                          type: string
                        role:
                          description: Role is an ARIA role.
                          type: string
                        testId:
                          description: TestID is the element's data-testid.
                          type: string
                        text:
                          description: Text is the element's own text.
                          type: string
                        title:
                          type: string
                        within:
                          description: Within lists the enclosing targets, outermost
                            first. One that is an iframe enters it.
                          items:
                            description: Locator is one level of a target. Its texts
                              are templates.
                            properties:
                              altText:
                                type: string
                              css:
                                type: string
                              hasText:
                                description: HasText keeps the matches that contain
                                  this text.
                                type: string
                              label:
                                description: Label is the text of the element's label,
                                  or its aria-label.
                                type: string
                              match:
                                description: |-
                                  Match is the rule by which a target's texts are compared. By default the whole text
                                  must match, ignoring case and spacing, and hasText matches whole words.
                                enum:
                                - contains
                                - exact
                                - regex
                                type: string
                              name:
                                description: Name is the accessible name that goes
                                  with role.
                                type: string
                              nth:
                                description: Nth picks one of several matches, from
                                  0. A negative number counts from the end.
                                format: int32
                                type: integer
                              placeholder:
                                type: string
                              ref:
                                description: Ref is the current element of the forEach
                                  that has this name in as.
                                type: string
                              role:
                                description: Role is an ARIA role.
                                type: string
                              testId:
                                description: TestID is the element's data-testid.
                                type: string
                              text:
                                description: Text is the element's own text.
                                type: string
                              title:
                                type: string
                              xpath:
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: give exactly one of role, label, text, placeholder,
                                altText, title, testId, css, xpath and ref
                              rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                                == 1
                          maxItems: 4
                          type: array
                        xpath:
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: give exactly one of role, label, text, placeholder,
                          altText, title, testId, css, xpath and ref
                        rule: (has(self.role)?1:0)+(has(self.label)?1:0)+(has(self.text)?1:0)+(has(self.placeholder)?1:0)+(has(self.altText)?1:0)+(has(self.title)?1:0)+(has(self.testId)?1:0)+(has(self.css)?1:0)+(has(self.xpath)?1:0)+(has(self.ref)?1:0)
                          == 1
                  required:
                  - action
                  type: object
                maxItems: 500
                minItems: 1
                type: array
              tasks:
                description: Tasks are those that the steps were learned from.
                items:
                  description: LearnedTask says which wording of a task a Script's
                    steps were learned from.
                  properties:
                    digest:
                      maxLength: 80
                      type: string
                    name:
                      maxLength: 63
                      type: string
                  required:
                  - digest
                  - name
                  type: object
                maxItems: 32
                type: array
            required:
            - steps
            type: object
          status:
            default:
              observedGeneration: -1
            description: ScriptStatus says whether a Script is valid.
            properties:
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
              digest:
                description: Digest is the SHA-256 of the canonical spec.
                type: string
              observedGeneration:
                format: int64
                type: integer
              steps:
                description: Steps counts the steps.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
