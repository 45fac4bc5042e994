{{/* A percentage of a Kubernetes quantity, in bytes. Takes (list quantity percent). */}}
{{- define "pawl.shareOf" -}}
{{- $quantity := first . | toString -}}
{{- $number := regexFind "^[0-9]*\\.?[0-9]+([eE][+-]?[0-9]+)?" $quantity -}}
{{- $units := dict "" 1 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "P" 1e15 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "Pi" 1125899906842624 -}}
{{- $unit := get $units (trimPrefix $number $quantity) -}}
{{- if not (and $number $unit) }}{{ fail (printf "%q is not a size such as 512Mi or 10Gi." $quantity) }}{{ end -}}
{{- mulf $number $unit (last .) 0.01 | int64 -}}
{{- end -}}

{{/* The ports that a workload may reach, as a JSON list: `serverPorts`, and those in its URLs. Takes (list $ workload). */}}
{{- define "pawl.serverPorts" -}}
{{- $root := first . -}}
{{- $env := (last .).env -}}
{{- $sources := list (get $env "OTEL_EXPORTER_OTLP_ENDPOINT") (get $env "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") -}}
{{- range $server, $trialPort := dict "nats" 4222 "redis" 6379 -}}
  {{- $values := get $root.Values $server -}}
  {{- $source := $values.url | default (print ":" $trialPort) -}}
  {{- with $values.urlSecret }}{{ $source = dict "valueFrom" (dict "secretKeyRef" .) }}{{ end -}}
  {{- $sources = append $sources (get $env (printf "PAWL_%s_URL" (upper $server)) | default $source) -}}
{{- end -}}

{{- $ports := list -}}
{{- range $root.Values.networkPolicy.serverPorts }}{{ $ports = append $ports (int .) }}{{ end -}}
{{- range $url := $sources -}}
  {{- if kindIs "map" $url -}}
    {{- $ref := dig "valueFrom" "secretKeyRef" dict $url -}}
    {{- $url = "" -}}
    {{- /* A Secret can be read only during an install or an upgrade, and only if it is there by then. */ -}}
    {{- with $ref }}{{ $url = lookup "v1" "Secret" $root.Release.Namespace .name | dig "data" .key "" | b64dec }}{{ end -}}
  {{- end -}}
  {{- /* A password can look like a port, and is before the hosts or in the query. */ -}}
  {{- $hosts := regexReplaceAll "://[^/?#]*@|[?#].*" (toString $url) "/" -}}
  {{- range regexFindAll ":[0-9]{1,5}([,/\\s]|$)" $hosts -1 -}}
    {{- $ports = append $ports (regexFind "[0-9]+" . | atoi) -}}
  {{- end -}}
{{- end -}}
{{- uniq $ports | toJson -}}
{{- end -}}
