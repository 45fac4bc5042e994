{{- if .Values.serviceMonitor.enabled }}
# Every pod of the release that has the port `http`, ready or not.
apiVersion: v1
kind: Service
metadata: {{- include "pawl.metadata" (list $ "metrics") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "pawl.release" . | nindent 4 }}
  ports:
    - { name: http, port: 7420, targetPort: http }
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "pawl.metadata" (list $ "metrics") | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "pawl.selector" (list $ "metrics") | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval | quote }}
      # The operator adds a label `service`, which would displace Pawl's own.
      honorLabels: true
      relabelings:
        - { action: replace, targetLabel: job, replacement: pawl }
        - action: replace
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
          targetLabel: component
{{- end }}
