# These values give a trial: one replica of everything, with a NATS and a Redis of its own.
# values-production.yaml shows what to change.

# pawl.yaml. Only the gateway and the reducer get `auth`; without it, the chart makes an admin's token.
config: {}

# That admin's groups. Even an admin decides only the tasks of its own groups.
adminGroups: []

# Text files to put beside pawl.yaml, by relative path: definitions, connectors and documents.
files: {}

# What every workload has, unless it sets its own. Maps are merged, and lists replace.
defaults:
  image:
    # Build it with deploy/Dockerfile, and push it where the cluster can pull it.
    repository: pawl
    # By default, the chart's appVersion.
    tag: ''
    pullPolicy: IfNotPresent
  imagePullSecrets: []
  # Nothing scales a workload whose maxReplicas is not above its minReplicas.
  minReplicas: 1
  maxReplicas: 10
  # How long a pod that stops waits for its work. Make it longer than your longest call.
  graceSeconds: 25
  # By name: a text, or { valueFrom: … }.
  env: {}
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 1Gi }
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # By default, an account of the chart's that has no rights.
  serviceAccountName: ''
  # Network policy rules for what it may reach besides DNS and the servers. [{}] allows anything.
  egress: []

# Each workload takes the keys of `defaults`, and also:
#   config          merged over the `config` above
#   secretName      a Secret to mount as PAWL_SECRETS_DIR, whose keys are then secretRefs
#   jobsPerReplica  the demand at which KEDA adds a replica; by default, the service's `slots`
gateway:
  # For an OIDC issuer.
  egress: [{}]
reducer: {}
timer:
  maxReplicas: 1
inbox:
  maxReplicas: 1
  # For webhooks.
  egress: [{}]

# A Deployment for each provider. `enabled: false` leaves one out.
models:
  anthropic: { graceSeconds: 120, egress: [{}] }
  openai: { graceSeconds: 120, egress: [{}] }
  gemini: { graceSeconds: 120, egress: [{}] }

# A Secret with any of ANTHROPIC_API_KEY, OPENAI_API_KEY and GEMINI_API_KEY. Each goes to its own provider's
# workers, and to no other pod. By default, <name>-provider-keys. It need not exist.
providerKeysSecret: ''

# A Deployment for each pool. A pool serves its `namespaces`, by default the one of its own name.
# It may reach anything, and scales to zero unless it serves an MCP server, until it sets `egress` or `minReplicas`.
# Its `graceSeconds` is at least 310 until it sets that too, since a tool's attempt may take 300 seconds.
tools:
  http: {}

# The job that makes `config.definitions` current and registers `config.externalTools`.
# Each pool has a job too, which registers its tools. It has the pool's settings, with this `env` over them.
publish: {}

autoscaling:
  # keda, hpa or none. auto is keda if the cluster has it, and else hpa.
  mode: auto
  # For an HPA, as a percentage of the CPU request. The gateway always scales on this.
  cpuUtilization: 80
  pollingSeconds: 10
  # How long a pool has no job before KEDA scales it to zero.
  cooldownSeconds: 300

# For each server, give its `url`, or a Secret that holds it: `urlSecret: { name, key }`.
# With neither, the chart runs one server for a trial, and the other keys apply.
nats:
  url: ''
  image: nats:2.15.1-alpine
  # JetStream may fill four fifths of it.
  storage: 10Gi
  storageClassName: ''
  resources:
    requests: { cpu: 100m, memory: 256Mi }
    limits: { memory: 2Gi }
redis:
  url: ''
  image: redis:7.2-alpine
  resources:
    requests: { cpu: 50m, memory: 64Mi }
    # Its maxmemory is three quarters of this.
    limits: { memory: 1Gi }

networkPolicy:
  enabled: true
  # Who may reach the gateway. Empty is anyone.
  gatewayFrom: []
  # Who may read /metrics on the other pods: Prometheus and KEDA.
  metricsFrom:
    - namespaceSelector:
        matchExpressions:
          - { key: kubernetes.io/metadata.name, operator: In, values: [monitoring, keda] }
  # Who besides Pawl may reach the trial's NATS.
  natsFrom: []
  # The ports that every pod may reach, besides those in the URLs of its NATS, Redis and OTLP collector.
  # Add any that a URL does not name, such as that of a primary behind Sentinel.
  serverPorts: [4222, 6379, 26379, 4317, 4318]

ingress:
  enabled: false
  className: ''
  host: ''
  annotations: {}
  tlsSecretName: ''

serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}
