{{- if .Values.monitoring.prometheus }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "herdline.metadata" (list . "monitoring") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "herdline.selector" (list . "") | nindent 6 }}
    # KubeRay gives its pods a port of the same name, with Ray's own metrics.
    matchExpressions: [{key: ray.io/is-ray-node, operator: DoesNotExist}]
  podMetricsEndpoints: [{port: metrics}]
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "herdline.metadata" (list . "monitoring") | nindent 2 }}
    {{- with .Values.monitoring.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  {{- $rules := .Files.Get "files/alerts.yaml" | replace "docs/runbooks.md" .Values.monitoring.runbookUrl }}
  {{- $rules | replace `namespace=~".*"` (printf "namespace=%q" .Release.Namespace) | nindent 2 }}
{{- end }}
