{{/* Short enough for the longest suffix: a pool's name, and its job's hash. */}}
{{- define "pawl.name" -}}
{{- $name := contains "pawl" .Release.Name | ternary .Release.Name (print .Release.Name "-pawl") -}}
{{- if gt (len $name) 26 -}}
{{- printf "%s-%s" (trunc 19 $name | trimSuffix "-") (sha256sum $name | trunc 6) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end -}}

{{/* Selects every pod of the release. */}}
{{- define "pawl.release" -}}
app.kubernetes.io/name: pawl
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* This and the next take (list $ component). */}}
{{- define "pawl.selector" -}}
{{ include "pawl.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "pawl.metadata" -}}
{{- $root := first . -}}
name: {{ include "pawl.name" $root }}-{{ last . }}
namespace: {{ $root.Release.Namespace | quote }}
labels:
  {{- include "pawl.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $root.Release.Service }}
{{- end -}}

{{/* Not empty if the chart runs this server itself. Takes its values. */}}
{{- define "pawl.isTrial" -}}
{{- if not (or .url .urlSecret) }}true{{ end -}}
{{- end -}}

{{- define "pawl.scaler" -}}
{{- $mode := .Values.autoscaling.mode -}}
{{- eq $mode "auto" | ternary (.Capabilities.APIVersions.Has "keda.sh/v1alpha1" | ternary "keda" "hpa") $mode -}}
{{- end -}}
