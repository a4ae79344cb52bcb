# The only namespaces to serve, which must exist. The manager then has no right to objects in any
# other. Empty serves them all.
namespaces: []

rbac:
  # Adds Rote's viewer, editor and approver to Kubernetes' roles view, edit and admin.
  aggregate: true

# Rote's images are built from its Dockerfile. Push them to your registry, and name them here.
# A tag defaults to the chart's appVersion; a digest (sha256:...) pins the image.
manager:
  # One leads, and all serve the gateway. More than one brings a disruption budget.
  replicas: 2
  # What the replicas keep apart by. DoNotSchedule makes it a demand.
  spread:
  - {topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}
  - {topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
  image:
    repository: localhost/rote-manager
    tag: ""
    digest: ""
    pullPolicy: IfNotPresent
  # Names of pull Secrets in the release's namespace.
  imagePullSecrets: []
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 512Mi}
  # More environment variables, such as HTTPS_PROXY or AWS_CA_BUNDLE, and the volumes they need.
  env: []
  envFrom: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

runner:
  image:
    repository: localhost/rote-runner
    tag: ""
    digest: ""
    pullPolicy: IfNotPresent
  # Names of pull Secrets, which must exist in each namespace that holds Automations.
  imagePullSecrets: []
  # Runners take connections only from the manager, and reach only DNS, the gateway, the chart's SeaweedFS and the internet.
  networkPolicy:
    # The namespaces that hold Automations. They must exist. Runners in any other are not confined.
    namespaces: []
    dns:
    - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
      podSelector: {matchLabels: {k8s-app: kube-dns}}
    # Every public address. Turn it off where runners go through a proxy.
    internet: true
    # More ranges that do not count as the internet, such as public addresses of your nodes and pods.
    except: []
    # More egress rules, as in a NetworkPolicy: a private S3 endpoint, an intranet site, a proxy, a model.
    egress: []

# The most Runs that have an attempt under way. The others queue, and Automations take turns. 0 is no cap.
maxActiveRuns:
  overall: 100
  perNamespace: 50

# Webhooks go only to public addresses, unless they are allowed here.
webhooks:
  # Addresses, ranges, host names and *.domains, such as 10.20.0.0/16 or hooks.billing.svc.
  allow: []
  # Public ranges that count as private, such as those of your nodes, pods or Services.
  internal: []

# How long artifacts are kept after their Run's end, such as 30d or 12h. Empty keeps them for ever.
retention: ""

monitoring:
  # These two need the Prometheus Operator.
  podMonitor: false
  alerts: false
  # A ConfigMap with a dashboard, labelled for Grafana's sidecar.
  dashboard: false
  # Labels for all three, such as the one by which your Prometheus selects.
  labels: {}

serviceAccount:
  # For workload identity, such as eks.amazonaws.com/role-arn.
  annotations: {}

# Where Runs keep their traces and downloads. Give a bucket, or enable seaweedfs.
s3:
  # The name of a bucket that exists.
  bucket: ""
  # A folder in the bucket, if Rote shares it.
  prefix: ""
  # The address of any S3 server but Amazon's. Runner pods must reach it too.
  endpoint: ""
  region: ""
  # A Secret with the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. Leave it empty for
  # workload identity.
  credentialsSecret: ""

# An S3 server for trying Rote out: one pod, with no copies and no backups. The chart creates
# its bucket and, unless s3.credentialsSecret names some, its credentials.
seaweedfs:
  enabled: false
  image:
    repository: chrislusf/seaweedfs
    tag: "4.18"
    digest: ""
    pullPolicy: IfNotPresent
  imagePullSecrets: []
  persistence:
    # Without it, the artifacts go when the pod does.
    enabled: true
    size: 10Gi
    storageClassName: ""
  resources:
    requests: {cpu: 50m, memory: 128Mi}
    limits: {memory: 1Gi}
