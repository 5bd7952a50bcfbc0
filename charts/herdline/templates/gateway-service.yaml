{{- with .Values.gateway }}
apiVersion: v1
kind: Service
metadata:
  {{- include "herdline.metadata" (list $ "gateway") | nindent 2 }}
  annotations: {{ toJson .service.annotations }}
spec:
  {{- if and (ne .service.type "ClusterIP") (not .tlsSecret) }}
  {{- fail "a gateway that is reached from outside needs gateway.tlsSecret, since keys travel in headers" }}
  {{- end }}
  type: {{ .service.type }}
  selector: {{- include "herdline.selector" (list $ "gateway") | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http, appProtocol: {{ empty .tlsSecret | ternary "http" "https" }}}
    - {name: grpc, port: 8081, targetPort: grpc, appProtocol: {{ empty .tlsSecret | ternary "kubernetes.io/h2c" "https" }}}
{{- end }}
