{{/* What every container of ours gets. It is all that the migration and the model servers need. */}}
{{- define "herdline.historyEnv" -}}
{{ include "herdline.withExtraEnv" (list . "herdline.historyVariables") }}
{{- end }}

{{- define "herdline.env" -}}
{{ include "herdline.withExtraEnv" (list . "herdline.allVariables") }}
{{- end }}

{{/* Takes (list $ TEMPLATE). A variable in extraEnv replaces the chart's of the same name. */}}
{{- define "herdline.withExtraEnv" -}}
{{- $extra := (first .).Values.extraEnv }}{{ $names := list }}{{ $kept := list }}
{{- range $extra }}{{ $names = append $names .name }}{{ end }}
{{- range include (last .) (first .) | fromYamlArray }}
{{- if not (has .name $names) }}{{ $kept = append $kept . }}{{ end }}
{{- end }}
{{- concat $kept $extra | toYaml }}
{{- end }}

{{- define "herdline.historyVariables" -}}
{{- $database := (include "herdline.servers" . | fromYaml).database -}}
- name: HERDLINE_DATABASE_URL
  valueFrom:
    secretKeyRef: {name: {{ $database.existingSecret | quote }}, key: {{ $database.key | quote }}}
{{- if .Values.database.caSecret }}
- {name: PGSSLROOTCERT, value: /database/ca.crt}
{{- end }}
- {name: HERDLINE_DATA_DIR, value: /tmp/herdline}
- {name: HERDLINE_HOST, value: 0.0.0.0}
{{- with .Values.monitoring.otlpEndpoint }}
- {name: HERDLINE_OTLP_ENDPOINT, value: {{ quote . }}}
{{- end }}
{{- range $name, $value := mergeOverwrite (dict "log_format" "json") .Values.settings }}
- name: HERDLINE_{{ upper $name }}
  {{- /* As text, a large number would come out as 1e+06. */}}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}

{{- define "herdline.allVariables" -}}
{{- $servers := include "herdline.servers" . | fromYaml -}}
{{- $name := include "herdline.name" . -}}
{{ include "herdline.historyVariables" . }}
- {name: HERDLINE_PROFILE, value: cluster}
- name: HERDLINE_MODEL_SERVER
  {{- if eq .Values.inference.runtime "ray" }}
  value: {{ $name }}-models-serve-svc:9000
  {{- else }}
  value: "{{ $name }}-{family}-grpc:9000"
  {{- end }}
- name: HERDLINE_REDIS_URL
  valueFrom:
    secretKeyRef: {name: {{ $servers.redis.existingSecret | quote }}, key: {{ $servers.redis.key | quote }}}
- name: HERDLINE_ENCRYPTION_KEY
  valueFrom:
    secretKeyRef:
      name: {{ .Values.encryption.existingSecret | default (print $name "-encryption") | quote }}
      key: {{ quote .Values.encryption.key }}
{{- if .Values.mail.existingSecret }}
{{- $_ := required "mail.existingSecret needs settings.mail_from" .Values.settings.mail_from }}
- name: HERDLINE_SMTP_URL
  valueFrom:
    secretKeyRef: {name: {{ quote .Values.mail.existingSecret }}, key: {{ quote .Values.mail.key }}}
{{- end }}
{{- $host := .Values.routes.host | default .Values.ingress.host }}
{{- if and $host (not (hasKey .Values.settings "public_url")) }}
- {name: HERDLINE_PUBLIC_URL, value: "https://{{ $host }}"}
{{- end }}
{{- with $servers.kafka }}
- {name: HERDLINE_KAFKA_SERVERS, value: {{ quote .servers }}}
- {name: HERDLINE_KAFKA_SECURITY_PROTOCOL, value: {{ .securityProtocol }}}
{{- if hasPrefix "SASL" .securityProtocol }}
- {name: HERDLINE_KAFKA_SASL_MECHANISM, value: {{ .saslMechanism }}}
- {name: HERDLINE_KAFKA_USERNAME, value: {{ quote .username }}}
- name: HERDLINE_KAFKA_PASSWORD
  valueFrom:
    secretKeyRef: {name: {{ quote .existingSecret }}, key: {{ quote .key }}}
{{- end }}
{{- if .caSecret }}
- {name: HERDLINE_KAFKA_CA_FILE, value: /kafka/ca.crt}
{{- end }}
{{- end }}
{{- end }}
