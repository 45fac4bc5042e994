{{- if include "pawl.isTrial" .Values.redis }}
apiVersion: v1
kind: Service
metadata: {{- include "pawl.metadata" (list $ "redis") | nindent 2 }}
spec:
  selector: {{- include "pawl.selector" (list $ "redis") | nindent 4 }}
  ports:
    - { name: client, port: 6379 }
---
# It keeps nothing on disk, since Pawl fills it again from the journal.
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "pawl.metadata" (list $ "redis") | nindent 2 }}
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: {{- include "pawl.selector" (list $ "redis") | nindent 6 }}
  template:
    metadata:
      labels: {{- include "pawl.selector" (list $ "redis") | nindent 8 }}
    spec:
      {{- include "pawl.podSecurity" . | nindent 6 }}
      containers:
        - name: redis
          image: {{ quote .Values.redis.image }}
          command: [redis-server, --save, '', --maxmemory-policy, noeviction, --requirepass, $(PASSWORD)]
          {{- with dig "limits" "memory" "" (.Values.redis.resources | default dict) }}
          # Redis then refuses writes, where the kernel would kill it. The rest is for buffers and fragmentation.
          args: [--maxmemory, {{ include "pawl.shareOf" (list . 75) | quote }}]
          {{- end }}
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: { name: {{ include "pawl.name" . }}-generated, key: redisPassword }
          ports:
            - { name: client, containerPort: 6379 }
          readinessProbe:
            tcpSocket: { port: client }
            periodSeconds: 5
          resources: {{ toJson .Values.redis.resources }}
          {{- include "pawl.containerSecurity" . | nindent 10 }}
{{- end }}
