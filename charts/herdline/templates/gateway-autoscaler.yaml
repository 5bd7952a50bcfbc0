{{- with .Values.gateway }}
{{- if gt (int .maxReplicas) (int .minReplicas) }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {{- include "herdline.metadata" (list $ "gateway") | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "herdline.name" $ }}-gateway}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .targetCpuPercent }}}
{{- end }}
{{- end }}
