{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $policy := . }}
# What the other policies do not allow is denied.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "pawl.metadata" (list $ "deny") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "pawl.release" $ | nindent 6 }}
  policyTypes: [Ingress, Egress]
{{- $workloads := include "pawl.workloads" $ | fromJson }}
{{- range concat $workloads.services $workloads.jobs }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "pawl.metadata" (list $ .name) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "pawl.selector" (list $ .name) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- $isGateway := eq .name "gateway" }}
  {{- if or $isGateway $policy.metricsFrom }}
  ingress:
    - ports: [{ port: 7420 }]
      {{- if or (not $isGateway) $policy.gatewayFrom }}
      from: {{ concat $policy.metricsFrom ($isGateway | ternary $policy.gatewayFrom list) | toJson }}
      {{- end }}
  {{- end }}
  egress:
    - ports:
        - { port: 53, protocol: UDP }
        - { port: 53, protocol: TCP }
        {{- range include "pawl.serverPorts" (list $ .) | fromJsonArray }}
        - { port: {{ int . }} }
        {{- end }}
    {{- with .egress }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end }}
{{- range $server, $port := dict "nats" 4222 "redis" 6379 }}
{{- if include "pawl.isTrial" (get $.Values $server) }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "pawl.metadata" (list $ $server) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "pawl.selector" (list $ $server) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{ port: {{ $port }} }]
      from:
        - podSelector:
            matchLabels: {{- include "pawl.release" $ | nindent 14 }}
        {{- if and (eq $server "nats") $policy.natsFrom }}{{ toYaml $policy.natsFrom | nindent 8 }}{{ end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
