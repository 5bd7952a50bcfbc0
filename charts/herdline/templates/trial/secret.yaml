{{- if .Values.trial.enabled }}
{{- $name := include "herdline.name" . }}
{{- $kept := (lookup "v1" "Secret" .Release.Namespace (print $name "-trial")).data | default dict }}
{{- $database := get $kept "database-password" | b64dec | default (randAlphaNum 32) }}
{{- $redis := get $kept "redis-password" | b64dec | default (randAlphaNum 32) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "herdline.metadata" (list . "trial") | nindent 2 }}
  annotations:
    # The volumes outlive an uninstall, so their passwords must too.
    helm.sh/resource-policy: keep
data:
  database-password: {{ b64enc $database }}
  database-url: {{ printf "postgresql://herdline:%s@%s-timescaledb/herdline" $database $name | b64enc }}
  redis-password: {{ b64enc $redis }}
  redis-url: {{ printf "redis://:%s@%s-redis" $redis $name | b64enc }}
{{- end }}
