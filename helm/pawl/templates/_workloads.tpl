{{/*
The values, worked out into what the other templates range over, as JSON: { services, jobs }.
Each item has the keys of `defaults`, and `name`, `args` and a whole `config`.
A service also has `service`, `queues` and `scaler`.
*/}}
{{- define "pawl.workloads" -}}
{{- $services := list -}}
{{- $jobs := list -}}
{{- $base := set (deepCopy .Values.defaults) "config" .Values.config -}}

{{- range $service := list "gateway" "reducer" "timer" "inbox" -}}
  {{- $queues := eq $service "reducer" | ternary (list "reducer.inputs" "reducer.relay" "intake") list -}}
  {{- $own := dict "name" $service "service" $service "args" (list "serve" $service) "queues" $queues -}}
  {{- $services = append $services (include "pawl.merge" (list $base (get $.Values $service) $own) | fromJson) -}}
{{- end -}}

{{- $keys := .Values.providerKeysSecret | default (print (include "pawl.name" .) "-provider-keys") -}}
{{- range $variable, $_ := .Values.defaults.env -}}
  {{- if regexMatch "^(ANTHROPIC|OPENAI|GEMINI|GOOGLE)_API_KEY$" $variable -}}
    {{- fail (printf "defaults.env would give %s to every pod. Put it in the Secret %s." $variable $keys) -}}
  {{- end -}}
{{- end -}}
{{- range $provider, $values := .Values.models -}}
  {{- if dig "enabled" true $values -}}
    {{- $variable := print (upper $provider) "_API_KEY" -}}
    {{- $key := dict "valueFrom" (dict "secretKeyRef" (dict "name" $keys "key" $variable "optional" true)) -}}
    {{- $own := dict "name" (print "model-" $provider) "service" "model" "env" (dict $variable $key) -}}
    {{- $_ := set $own "args" (list "serve" "model" "--providers" $provider) -}}
    {{- $_ := set $own "queues" (list (print "model." $provider)) -}}
    {{- $services = append $services (include "pawl.merge" (list $base $own $values) | fromJson) -}}
  {{- end -}}
{{- end -}}

{{- $pools := dict -}}
{{- range $pool, $values := .Values.tools -}}
  {{- if dig "enabled" true $values -}}
    {{- $namespaces := $values.namespaces | default (list $pool) -}}
    {{- $servers := merge dict ($.Values.config.mcp | default dict) (dig "config" "mcp" dict $values) -}}
    {{- $own := dict "name" (print "tool-" $pool) "service" "tool" "queues" list "minReplicas" 0 "egress" (list dict) -}}
    {{- /* An attempt may take 300 seconds by default, and its result must then be stored. */ -}}
    {{- $_ := set $own "graceSeconds" (max 310 $base.graceSeconds) -}}
    {{- range $namespaces -}}
      {{- if hasKey $pools . -}}
        {{- fail (printf "tools.%s and tools.%s both serve the namespace %s. Leave it to one." (get $pools .) $pool .) -}}
      {{- end -}}
      {{- $_ := set $pools . $pool -}}
      {{- $_ := set $own "queues" (append $own.queues (print "tool." .)) -}}
      {{- /* A watch on a server's resource needs a worker, and is in no queue. */ -}}
      {{- if hasKey $servers . }}{{ $_ := set $own "minReplicas" 1 }}{{ end -}}
    {{- end -}}
    {{- $_ := set $own "args" (list "serve" "tool" "--namespaces" (join "," $namespaces)) -}}
    {{- $worker := include "pawl.merge" (list $base $own $values) | fromJson -}}
    {{- $services = append $services $worker -}}

    {{- $own = dict "name" (print "register-" $pool) "env" ($.Values.publish.env | default dict) -}}
    {{- $_ := set $own "args" (list "publish" "--tools" "--namespaces" (join "," $namespaces)) -}}
    {{- $job := include "pawl.merge" (list $worker $own) | fromJson -}}
    {{- $jobs = append $jobs (set $job "config" (omit $job.config "auth" "definitions")) -}}
  {{- end -}}
{{- end -}}

{{- $job := include "pawl.merge" (list $base .Values.publish (dict "name" "publish" "args" (list "publish"))) | fromJson -}}
{{- with $job.config.externalTools -}}
  {{- $_ := set $job "args" (list "publish" "--tools" "--namespaces" (keys . | sortAlpha | join ",")) -}}
{{- end -}}
{{- if or $job.config.definitions $job.config.externalTools -}}
  {{- $jobs = append $jobs (set $job "config" (omit $job.config "auth" "connectors" "mcp" "kb")) -}}
{{- end -}}

{{- $scaler := include "pawl.scaler" . -}}
{{- $gateway := first $services -}}
{{- range $services -}}
  {{- if eq .service "reducer" -}}
    {{- /* It confines named callers on NATS by the gateway's entries, and reads none of their secrets. */ -}}
    {{- $_ := set .config "auth" $gateway.config.auth -}}
  {{- else if ne .service "gateway" -}}
    {{- $_ := unset .config "auth" -}}
  {{- else if not .config.auth -}}
    {{- $admin := dict "secretRef" "ADMIN_TOKEN" "user" "admin" "groups" $.Values.adminGroups "roles" (list "admin") -}}
    {{- $_ := set .config "auth" (dict "tokens" (list $admin)) -}}
    {{- $token := dict "name" (print (include "pawl.name" $) "-generated") "key" "adminToken" -}}
    {{- $_ := set . "env" (merge .env (dict "PAWL_SECRET_ADMIN_TOKEN" (dict "valueFrom" (dict "secretKeyRef" $token)))) -}}
  {{- end -}}

  {{- $_ := set . "scaler" (and (eq $scaler "keda") (not .queues) | ternary "hpa" $scaler) -}}
  {{- if ne .scaler "keda" }}{{ $_ := set . "minReplicas" (max 1 .minReplicas) }}{{ end -}}
  {{- if le (int .maxReplicas) (int .minReplicas) }}{{ $_ := set . "scaler" "none" }}{{ end -}}
{{- end -}}
{{- dict "services" $services "jobs" $jobs | toJson -}}
{{- end -}}

{{/* A list of layers as one, the last on top. A variable is replaced whole, since it has a value or a source. */}}
{{- define "pawl.merge" -}}
{{- $merged := dict -}}
{{- $env := dict -}}
{{- range deepCopy . -}}
  {{- range $name, $value := .env }}{{ $_ := set $env $name $value }}{{ end -}}
  {{- $merged = mergeOverwrite $merged (omit . "env") -}}
{{- end -}}
{{- set $merged "env" $env | toJson -}}
{{- end -}}
