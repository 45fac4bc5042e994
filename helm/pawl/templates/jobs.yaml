{{- /*
A job's pod cannot be changed, so its name holds the pod's hash, and it runs again whenever that changes.
It is no hook, since a hook would wait for the ScaledObjects, which wait for the queues that the job registers.
*/ -}}
{{- range (include "pawl.workloads" . | fromJson).jobs }}
{{- $pod := include "pawl.pod" (list $ . false) }}
{{- $metadata := include "pawl.metadata" (list $ .name) | fromYaml }}
---
apiVersion: batch/v1
kind: Job
metadata: {{- set $metadata "name" (printf "%s-%s" $metadata.name (sha256sum $pod | trunc 7)) | toYaml | nindent 2 }}
spec:
  # It fails until NATS is there.
  backoffLimit: 20
  template: {{- $pod | nindent 4 }}
{{- end }}
