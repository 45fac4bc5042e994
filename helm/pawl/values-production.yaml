# A starting point for production. Every host and Secret here is yours to supply.

nats:
  urlSecret: { name: pawl-servers, key: nats }
redis:
  urlSecret: { name: pawl-servers, key: redis }

config:
  streams: { replicas: 3 }
  auth:
    oidc:
      issuer: https://id.example
      audience: pawl
      roleGroups: { admin: [platform] }

defaults:
  image: { repository: registry.example/pawl }
  minReplicas: 2
  resources:
    requests: { cpu: 500m, memory: 512Mi }
  env:
    OTEL_EXPORTER_OTLP_ENDPOINT: http://collector.monitoring:4318

models:
  anthropic: { maxReplicas: 20 }
  gemini: { enabled: false }

ingress:
  enabled: true
  host: pawl.example
  tlsSecretName: pawl-tls

serviceMonitor:
  enabled: true
