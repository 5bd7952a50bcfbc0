{{- define "herdline.name" -}}
{{- $name := contains "herdline" .Release.Name | ternary .Release.Name (printf "%s-herdline" .Release.Name) -}}
{{- if gt (len $name) 30 }}{{ fail "use a shorter release name: operators add to it, and a name may have 63 characters" }}{{ end -}}
{{- $name -}}
{{- end }}

{{/* Takes (list $ COMPONENT). With an empty component it selects the whole release. */}}
{{- define "herdline.selector" -}}
app.kubernetes.io/part-of: herdline
app.kubernetes.io/instance: {{ (first .).Release.Name }}
{{- with last . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{/* Takes (list $ NAME); the name is the component too. */}}
{{- define "herdline.metadata" -}}
{{- $root := first . -}}
name: {{ include "herdline.name" $root }}-{{ last . }}
namespace: {{ $root.Release.Namespace }}
labels:
  {{- include "herdline.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $root.Chart.AppVersion | quote }}
{{- end }}

{{/* Takes (list $ WITH_GPU). */}}
{{- define "herdline.image" -}}
{{- $image := (first .).Values.image -}}
{{- $tag := $image.tag | default (first .).Chart.AppVersion -}}
{{- if last . }}{{ $tag = $image.cudaTag | default (printf "%s-cuda" $tag) }}{{ end -}}
image: {{ printf "%s:%s" $image.repository $tag | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
{{- end }}

{{/* The values `database`, `redis` and `kafka`, or the trial's in their place. */}}
{{- define "herdline.servers" -}}
{{- $trial := printf "%s-trial" (include "herdline.name" .) -}}
{{- if .Values.trial.enabled -}}
{{- if or .Values.database.existingSecret .Values.redis.existingSecret .Values.kafka.servers }}
{{- fail "trial.enabled brings its own servers: leave out database, redis and kafka" }}
{{- end -}}
database: {existingSecret: {{ $trial }}, key: database-url}
redis: {existingSecret: {{ $trial }}, key: redis-url}
kafka:
  servers: {{ $trial }}-kafka-bootstrap.{{ .Release.Namespace }}.svc:9093
  securityProtocol: SASL_SSL
  saslMechanism: SCRAM-SHA-512
  username: {{ $trial }}-user
  existingSecret: {{ $trial }}-user
  key: password
  caSecret: {{ $trial }}-cluster-ca-cert
{{- else -}}
{{- $hint := "is required; for a trial, use examples/trial.yaml" -}}
{{- $_ := required (print "database.existingSecret " $hint) .Values.database.existingSecret -}}
{{- $_ = required (print "redis.existingSecret " $hint) .Values.redis.existingSecret -}}
{{- $_ = required (print "kafka.servers " $hint) .Values.kafka.servers -}}
{{- if hasPrefix "SASL" .Values.kafka.securityProtocol }}
{{- $_ = required "kafka.existingSecret is required with SASL" .Values.kafka.existingSecret }}
{{- end -}}
{{- pick .Values "database" "redis" "kafka" | toYaml -}}
{{- end -}}
{{- end }}
