{{/* What the restricted Pod Security level asks of a pod, and of a container. */}}
{{- define "pawl.podSecurity" -}}
automountServiceAccountToken: false
# A Service named "pawl" would otherwise set PAWL_PORT.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
{{- end -}}

{{- define "pawl.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }
{{- end -}}

{{/* The pod template of a service or a job. Takes (list $ workload isService). */}}
{{- define "pawl.pod" -}}
{{- $root := index . 0 -}}
{{- $w := index . 1 -}}
{{- $serves := index . 2 -}}
{{- $name := include "pawl.name" $root -}}
{{- $env := dict "PAWL_CONFIG" "/etc/pawl/pawl.yaml" "PAWL_HOST" "0.0.0.0" "PAWL_PORT" "7420" -}}
{{- range $server := list "nats" "redis" -}}
  {{- $source := (get $root.Values $server).urlSecret | default (dict "name" (print $name "-generated") "key" (print $server "Url")) -}}
  {{- $_ := set $env (printf "PAWL_%s_URL" (upper $server)) (dict "valueFrom" (dict "secretKeyRef" $source)) -}}
{{- end -}}
{{- if $w.secretName }}{{ $_ := set $env "PAWL_SECRETS_DIR" "/run/secrets/pawl" }}{{ end -}}
{{- range $variable, $value := $w.env }}{{ $_ := set $env $variable $value }}{{ end -}}
{{- /* A Service goes on sending requests to a pod for a moment after it is told to stop. */ -}}
{{- $lingerSeconds := eq $w.name "gateway" | ternary 5 0 -}}
metadata:
  labels:
    {{- include "pawl.selector" (list $root $w.name) | nindent 4 }}
    {{- with $w.podLabels }}{{ toYaml . | nindent 4 }}{{ end }}
  annotations:
    pawl/checksum: {{ list $w.config $root.Values.files $root.Values.nats.url $root.Values.redis.url | toJson | sha256sum | quote }}
    {{- with $w.podAnnotations }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  serviceAccountName: {{ $w.serviceAccountName | default (print $name "-pods") | quote }}
  {{- include "pawl.podSecurity" . | nindent 2 }}
  {{- pick $w "imagePullSecrets" "nodeSelector" "tolerations" "affinity" | toYaml | nindent 2 }}
  {{- if $serves }}
  terminationGracePeriodSeconds: {{ add $lingerSeconds $w.graceSeconds 10 }}
  topologySpreadConstraints:
    - topologyKey: kubernetes.io/hostname
      maxSkew: 1
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels: {{- include "pawl.selector" (list $root $w.name) | nindent 10 }}
  {{- else }}
  restartPolicy: OnFailure
  {{- end }}
  containers:
    - name: pawl
      image: {{ printf "%s:%s" $w.image.repository ($w.image.tag | default $root.Chart.AppVersion) | quote }}
      imagePullPolicy: {{ $w.image.pullPolicy }}
      args: {{ concat $w.args ($serves | ternary (list "--grace" (int $w.graceSeconds | toString)) list) | toJson }}
      env:
        {{- range $variable, $value := $env }}
        - name: {{ $variable | quote }}
          {{- kindIs "map" $value | ternary $value (dict "value" (toString $value)) | toYaml | nindent 10 }}
        {{- end }}
      resources: {{ toJson $w.resources }}
      {{- include "pawl.containerSecurity" . | nindent 6 }}
      {{- if $serves }}
      ports:
        - { name: http, containerPort: 7420 }
      startupProbe:
        httpGet: { path: /healthz, port: http }
        periodSeconds: 2
        timeoutSeconds: 2
        failureThreshold: 60
      # Only readiness follows NATS: a restart would not bring it back.
      livenessProbe:
        httpGet: { path: /healthz, port: http }
        periodSeconds: 10
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        httpGet: { path: /readyz, port: http }
        periodSeconds: 5
        timeoutSeconds: 5
        failureThreshold: 2
      {{- end }}
      {{- if $lingerSeconds }}
      lifecycle:
        preStop:
          sleep: { seconds: {{ $lingerSeconds }} }
      {{- end }}
      volumeMounts:
        - { name: config, mountPath: /etc/pawl, readOnly: true }
        - { name: tmp, mountPath: /tmp }
        {{- if $w.secretName }}
        - { name: secrets, mountPath: /run/secrets/pawl, readOnly: true }
        {{- end }}
        {{- with $w.volumeMounts }}{{ toYaml . | nindent 8 }}{{ end }}
  volumes:
    - name: config
      projected:
        sources:
          - configMap: { name: {{ $name }}-{{ $w.name }} }
          {{- with $root.Values.files }}
          - configMap:
              name: {{ $name }}-files
              items:
                {{- range $path, $_ := . }}
                - { key: {{ sha1sum $path | quote }}, path: {{ toJson $path }} }
                {{- end }}
          {{- end }}
    - name: tmp
      emptyDir: { sizeLimit: 1Gi }
    {{- with $w.secretName }}
    - name: secrets
      secret: { secretName: {{ quote . }} }
    {{- end }}
    {{- with $w.volumes }}{{ toYaml . | nindent 4 }}{{ end }}
{{- end -}}
