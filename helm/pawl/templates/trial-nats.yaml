{{- if include "pawl.isTrial" .Values.nats }}
{{- if gt (dig "streams" "replicas" 1 .Values.config | int) 1 }}
{{- fail "config.streams.replicas above 1 needs a cluster, and the trial's NATS is one server. Set nats.url or nats.urlSecret." }}
{{- end }}
{{- $name := include "pawl.name" . }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "pawl.metadata" (list $ "nats") | nindent 2 }}
data:
  nats.conf: |
    port: 4222
    http_port: 8222
    authorization { user: pawl, password: $PASSWORD }
    jetstream {
      store_dir: /data
      # A fifth of the volume stays free, so that NATS refuses a write before the disk does.
      max_file_store: {{ include "pawl.shareOf" (list .Values.nats.storage 80) }}
      sync_interval: always
    }
---
apiVersion: v1
kind: Service
metadata: {{- include "pawl.metadata" (list $ "nats") | nindent 2 }}
spec:
  selector: {{- include "pawl.selector" (list $ "nats") | nindent 4 }}
  ports:
    - { name: client, port: 4222 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "pawl.metadata" (list $ "nats") | nindent 2 }}
spec:
  serviceName: {{ $name }}-nats
  selector:
    matchLabels: {{- include "pawl.selector" (list $ "nats") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "pawl.selector" (list $ "nats") | nindent 8 }}
    spec:
      {{- include "pawl.podSecurity" . | nindent 6 }}
      containers:
        - name: nats
          image: {{ quote .Values.nats.image }}
          command: [nats-server, --config, /etc/nats/nats.conf]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: { name: {{ $name }}-generated, key: natsPassword }
          ports:
            - { name: client, containerPort: 4222 }
            - { name: monitor, containerPort: 8222 }
          # Recovering large streams takes minutes.
          startupProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
          # A restart brings JetStream back after a disk error has turned it off. It would not mend a stream.
          livenessProbe:
            httpGet: { path: '/healthz?js-enabled-only=true', port: monitor }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /healthz, port: monitor }
            periodSeconds: 5
          resources: {{ toJson .Values.nats.resources }}
          {{- include "pawl.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - { name: config, mountPath: /etc/nats, readOnly: true }
            - { name: data, mountPath: /data }
      volumes:
        - name: config
          configMap: { name: {{ $name }}-nats }
  volumeClaimTemplates:
    - metadata: { name: data }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.nats.storageClassName }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests: { storage: {{ quote .Values.nats.storage }} }
{{- end }}
