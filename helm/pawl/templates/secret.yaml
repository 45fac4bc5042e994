{{- $name := include "pawl.name" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (print $name "-generated")).data | default dict }}
{{- $data := dict }}
{{- range list "adminToken" "natsPassword" "redisPassword" }}
{{- /* Letters only, since NATS reads a value that begins with a digit as a number. */}}
{{- $_ := set $data . (get $kept . | b64dec | default (randAlpha 43)) }}
{{- end }}
{{- $host := printf "%s-%%s.%s.svc" $name .Release.Namespace }}
{{- $_ := set $data "natsUrl" (.Values.nats.url | default (printf "nats://pawl:%s@%s:4222" $data.natsPassword (printf $host "nats"))) }}
{{- $_ := set $data "redisUrl" (.Values.redis.url | default (printf "redis://:%s@%s:6379" $data.redisPassword (printf $host "redis"))) }}
apiVersion: v1
kind: Secret
metadata: {{- include "pawl.metadata" (list $ "generated") | nindent 2 }}
data:
  {{- range $key, $value := $data }}
  {{ $key }}: {{ b64enc $value | quote }}
  {{- end }}
