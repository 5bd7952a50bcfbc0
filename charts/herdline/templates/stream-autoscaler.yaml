{{- if .Values.stream.keda.enabled }}
{{- $name := printf "%s-stream" (include "herdline.name" .) }}
{{- $kafka := (include "herdline.servers" . | fromYaml).kafka }}
{{- $sasl := hasPrefix "SASL" $kafka.securityProtocol }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "herdline.metadata" (list . "stream") | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ $name }}}
  # KEDA sees only topics with committed offsets, so with no replica a new farm would never be read.
  minReplicaCount: {{ max 1 .Values.stream.replicas }}
  maxReplicaCount: {{ .Values.stream.keda.maxReplicas }}
  triggers:
    - type: kafka
      authenticationRef: {name: {{ $name }}}
      metadata:
        bootstrapServers: {{ quote $kafka.servers }}
        consumerGroup: herdline-stream
        offsetResetPolicy: earliest
        lagThreshold: {{ int .Values.stream.keda.lagMessages | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "herdline.metadata" (list . "stream") | nindent 2 }}
data:
  tls: {{ hasSuffix "SSL" $kafka.securityProtocol | ternary "enable" "disable" }}
  {{- $mechanisms := dict "SCRAM-SHA-512" "scram_sha512" "SCRAM-SHA-256" "scram_sha256" "PLAIN" "plaintext" }}
  sasl: {{ $sasl | ternary (get $mechanisms $kafka.saslMechanism) "none" }}
  username: {{ quote $kafka.username }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {{- include "herdline.metadata" (list . "stream") | nindent 2 }}
spec:
  configMapTargetRef:
    {{- range list "tls" "sasl" "username" }}
    - {parameter: {{ . }}, name: {{ $name }}, key: {{ . }}}
    {{- end }}
  {{- if or $sasl $kafka.caSecret }}
  secretTargetRef:
    {{- if $sasl }}
    - {parameter: password, name: {{ quote $kafka.existingSecret }}, key: {{ quote $kafka.key }}}
    {{- end }}
    {{- with $kafka.caSecret }}
    - {parameter: ca, name: {{ quote . }}, key: ca.crt}
    {{- end }}
  {{- end }}
{{- end }}
