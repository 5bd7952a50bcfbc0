{{- range $component := list "gateway" "stream" "worker" "models" }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "herdline.metadata" (list $ $component) | nindent 2 }}
spec:
  {{- /* Ray's pods have no controller that Kubernetes can count, so only this form works for them. */}}
  {{ eq $component "models" | ternary "minAvailable" "maxUnavailable" }}: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "herdline.selector" (list $ $component) | nindent 6 }}
{{- end }}
