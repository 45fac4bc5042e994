apiVersion: v1
kind: ServiceAccount
metadata: {{- include "pawl.metadata" (list $ "pods") | nindent 2 }}
automountServiceAccountToken: false
{{- range (include "pawl.workloads" . | fromJson).services }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "pawl.metadata" (list $ .name) | nindent 2 }}
spec:
  {{- if eq .scaler "none" }}
  replicas: {{ int .minReplicas }}
  {{- end }}
  # After an upgrade from 0.1.0, a reducer is ready only once it has read the whole journal.
  progressDeadlineSeconds: {{ eq .service "reducer" | ternary 3600 600 }}
  # No old pod stops before a new one is ready, so a release that NATS is too old for replaces nothing.
  strategy:
    rollingUpdate: { maxSurge: 25%, maxUnavailable: 0 }
  selector:
    matchLabels: {{- include "pawl.selector" (list $ .name) | nindent 6 }}
  template: {{- include "pawl.pod" (list $ . true) | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "pawl.metadata" (list $ .name) | nindent 2 }}
spec:
  maxUnavailable: 1
  # While NATS is down no pod is ready, and that must not block the draining of nodes.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "pawl.selector" (list $ .name) | nindent 6 }}
{{- end }}
