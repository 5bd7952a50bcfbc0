{{- if .Values.monitoring.dashboard }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "herdline.metadata" (list . "dashboard") | nindent 2 }}
    grafana_dashboard: "1"
data:
  herdline.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
