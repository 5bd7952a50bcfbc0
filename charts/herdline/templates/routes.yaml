{{- $routes := .Values.routes }}
{{- if and $routes.host (eq $routes.host $routes.grpcHost) }}
{{- fail "routes.grpcHost must differ from routes.host: a Gateway may refuse one of two routes that share a host" }}
{{- end }}
{{- range $port, $host := dict "http" $routes.host "grpc" $routes.grpcHost }}
{{- if $host }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: {{ upper $port }}Route
metadata: {{- include "herdline.metadata" (list $ $port) | nindent 2 }}
spec:
  parentRefs:
    - name: {{ required "routes.gateway is required with a host" $routes.gateway | quote }}
      namespace: {{ $routes.namespace | default $.Release.Namespace | quote }}
      sectionName: {{ required "routes.listener must name an HTTPS listener, since keys travel in headers" $routes.listener | quote }}
  hostnames: [{{ quote $host }}]
  rules:
    - backendRefs: [{name: {{ include "herdline.name" $ }}-gateway, port: {{ eq $port "http" | ternary 8080 8081 }}}]
      {{- if eq $port "http" }}
      # Streams and uploads outlast a proxy's usual limit.
      timeouts: {request: 0s}
      {{- end }}
{{- end }}
{{- end }}
