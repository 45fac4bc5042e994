receivers:
  otlp:
    protocols:
      http: { endpoint: '0.0.0.0:4318' }

processors:
  batch: {}

exporters:
  otlp: { endpoint: 'jaeger:4317', tls: { insecure: true } }
  prometheus: { endpoint: '0.0.0.0:8889' }

service:
  pipelines:
    traces: { receivers: [otlp], processors: [batch], exporters: [otlp] }
    metrics: { receivers: [otlp], processors: [batch], exporters: [prometheus] }
