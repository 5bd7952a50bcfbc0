{{- $ingress := .Values.ingress }}
{{- range $port, $host := dict "http" $ingress.host "grpc" $ingress.grpcHost }}
{{- if $host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "herdline.metadata" (list $ $port) | nindent 2 }}
  annotations: {{ eq $port "http" | ternary $ingress.annotations $ingress.grpcAnnotations | toJson }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ required "ingress.tlsSecret is required, since keys travel in headers" $ingress.tlsSecret }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: {{ include "herdline.name" $ }}-gateway, port: {name: {{ $port }}}}
{{- end }}
{{- end }}
