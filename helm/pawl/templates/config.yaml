{{- $workloads := include "pawl.workloads" . | fromJson }}
{{- range concat $workloads.services $workloads.jobs }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "pawl.metadata" (list $ .name) | nindent 2 }}
data:
  pawl.yaml: {{ toPrettyJson .config | toJson }}
{{- end }}
{{- with .Values.files }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "pawl.metadata" (list $ "files") | nindent 2 }}
# A key cannot hold a slash, so each is the hash of its path.
data:
  {{- range $path, $text := . }}
  {{ sha1sum $path | quote }}: {{ toJson $text }}
  {{- end }}
{{- end }}
