{{- if .Values.networkPolicy.enabled }}
{{- $policy := .Values.networkPolicy }}
{{- $release := include "herdline.selector" (list . "") | fromYaml | toJson }}
# It selects every pod of the release, so whatever no policy here allows is refused.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "herdline.metadata" (list . "internal") | nindent 2 }}
spec:
  podSelector: {matchLabels: {{ $release }}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {{ $release }}}}]
      ports: [{port: 8080}, {port: 9000}]
    - from: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote $policy.monitoringNamespace }}}}}]
      ports: [{port: 9464}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "herdline.metadata" (list . "gateway") | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "herdline.selector" (list . "gateway") | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 8080}, {port: 8081}]
      {{- with $policy.gatewayFrom }}
      from: {{ toJson . }}
      {{- end }}
{{- if eq .Values.inference.runtime "ray" }}
{{- $models := include "herdline.selector" (list . "models") | fromYaml | toJson }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "herdline.metadata" (list . "models") | nindent 2 }}
spec:
  podSelector: {matchLabels: {{ $models }}}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {{ $models }}}}]
    # The operator deploys through the dashboard, which runs any code that it is given.
    - from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: {{ quote $policy.kuberayNamespace }}}}
          podSelector: {matchLabels: {app.kubernetes.io/name: kuberay-operator}}
      ports: [{port: 8265}, {port: 8000}]
{{- end }}
{{- if .Values.trial.enabled }}
{{- range $server, $port := dict "timescaledb" 5432 "redis" 6379 }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "herdline.metadata" (list $ $server) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "herdline.selector" (list $ $server) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {{ $release }}}}]
      ports: [{port: {{ $port }}}]
{{- end }}
{{- end }}
{{- end }}
