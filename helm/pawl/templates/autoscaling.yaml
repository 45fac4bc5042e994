{{- $slots := dict "model" 256 "tool" 64 "reducer" 64 }}
{{- range $w := (include "pawl.workloads" . | fromJson).services }}
{{- $target := dict "apiVersion" "apps/v1" "kind" "Deployment" "name" (print (include "pawl.name" $) "-" .name) }}
{{- if eq .scaler "keda" }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "pawl.metadata" (list $ .name) | nindent 2 }}
spec:
  scaleTargetRef: {{ toJson $target }}
  minReplicaCount: {{ int .minReplicas }}
  maxReplicaCount: {{ int .maxReplicas }}
  {{- if not .minReplicas }}
  pollingInterval: {{ int $.Values.autoscaling.pollingSeconds }}
  cooldownPeriod: {{ int $.Values.autoscaling.cooldownSeconds }}
  {{- end }}
  triggers:
    {{- range .queues }}
    # Any inbox serves the whole fleet's figure, which leaves out the jobs that wait for a quota.
    - type: metrics-api
      metricType: AverageValue
      metadata:
        url: http://{{ include "pawl.name" $ }}-inbox.{{ $.Release.Namespace }}.svc:7420/metrics
        format: prometheus
        valueLocation: 'pawl_queue_demand{queue="{{ . }}"}'
        targetValue: {{ $w.jobsPerReplica | default (dig "slots" $w.service (get $slots $w.service) $w.config) | int | quote }}
    {{- end }}
{{- else if eq .scaler "hpa" }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "pawl.metadata" (list $ .name) | nindent 2 }}
spec:
  scaleTargetRef: {{ toJson $target }}
  minReplicas: {{ int .minReplicas }}
  maxReplicas: {{ int .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: { type: Utilization, averageUtilization: {{ int $.Values.autoscaling.cpuUtilization }} }
{{- end }}
{{- end }}
