{{- range list "gateway" "inbox" }}
---
apiVersion: v1
kind: Service
metadata: {{- include "pawl.metadata" (list $ .) | nindent 2 }}
spec:
  selector: {{- include "pawl.selector" (list $ .) | nindent 4 }}
  ports:
    - { name: http, port: 7420, targetPort: http }
{{- end }}
{{- with .Values.ingress }}
{{- if .enabled }}
---
# An Ingress cannot leave a path out, so /metrics leads to this Service, which has no pods.
apiVersion: v1
kind: Service
metadata: {{- include "pawl.metadata" (list $ "nowhere") | nindent 2 }}
spec:
  ports:
    - { name: http, port: 7420 }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "pawl.metadata" (list $ "gateway") | nindent 2 }}
  annotations: {{ toJson .annotations }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecretName }}
  tls:
    - { hosts: [{{ quote .host }}], secretName: {{ quote .tlsSecretName }} }
  {{- end }}
  rules:
    - host: {{ required "ingress.host must name the gateway's host." .host | quote }}
      http:
        paths:
          - path: /metrics
            pathType: Prefix
            backend:
              service:
                name: {{ include "pawl.name" $ }}-nowhere
                port: { name: http }
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "pawl.name" $ }}-gateway
                port: { name: http }
{{- end }}
{{- end }}
