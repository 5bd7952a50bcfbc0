{{- range $role := list "gateway" "stream" "worker" }}
{{- $own := get $.Values $role }}
{{- $isGateway := eq $role "gateway" }}
{{- $secrets := dict "kafka" (include "herdline.servers" $ | fromYaml).kafka.caSecret "tls" $own.tlsSecret }}
{{- $live := dict "path" "/livez" "port" "metrics" }}
{{- $ready := dict "path" "/readyz" "port" "metrics" }}
{{- if $isGateway }}
{{- $live = dict "path" "/healthz" "port" "http" "scheme" (empty $own.tlsSecret | ternary "HTTP" "HTTPS") }}
{{- $ready = $live }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "herdline.metadata" (list $ $role) | nindent 2 }}
spec:
  {{- /* Where an autoscaler owns the count, an upgrade must not set it back. */}}
  {{- if $isGateway }}
  {{- if le (int $own.maxReplicas) (int $own.minReplicas) }}
  replicas: {{ $own.minReplicas }}
  {{- end }}
  {{- else if not ($own.keda).enabled }}
  replicas: {{ $own.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {{ $own.gpus | empty | ternary "{maxSurge: 1, maxUnavailable: 0}" "{maxSurge: 0, maxUnavailable: 1}" }}
  selector:
    matchLabels: {{- include "herdline.selector" (list $ $role) | nindent 6 }}
  template:
    metadata:
      labels: {{- include "herdline.selector" (list $ $role) | nindent 8 }}
    spec:
      {{- include "herdline.pod" (list $ $secrets) | nindent 6 }}
      {{- with $own.placement }}{{ toYaml . | nindent 6 }}{{ end }}
      automountServiceAccountToken: false
      # On SIGTERM a process finishes its batch, or the calls under way.
      terminationGracePeriodSeconds: 60
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "herdline.selector" (list $ $role) | nindent 14 }}
      containers:
        - name: {{ $role }}
          {{- include "herdline.image" (list $ $own.gpus) | nindent 10 }}
          {{- include "herdline.container" (list $ $secrets) | nindent 10 }}
          {{- include "herdline.resources" (list $own.resources $own.gpus) | nindent 10 }}
          command: [herdline, run, {{ $role }}]
          env:
            {{- include "herdline.env" $ | nindent 12 }}
            - {name: HERDLINE_METRICS_PORT, value: "9464"}
            {{- if and $isGateway (or $.Values.routes.host $.Values.ingress.host) }}
            # So that the pages know from the proxy the browser's address, and that it used HTTPS.
            - {name: FORWARDED_ALLOW_IPS, value: {{ quote $own.trustedProxies }}}
            {{- end }}
            {{- if $own.tlsSecret }}
            - {name: HERDLINE_TLS_CERT_FILE, value: /tls/tls.crt}
            - {name: HERDLINE_TLS_KEY_FILE, value: /tls/tls.key}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9464}
            {{- if $isGateway }}
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 8081}
          # Calls keep coming until every proxy has heard that the pod is going, and until gRPC's clients,
          # whose connections last about 10 s, have moved to other pods.
          lifecycle:
            preStop: {sleep: {seconds: 15}}
            {{- end }}
          startupProbe: {httpGet: {{ toJson $live }}, periodSeconds: 3, failureThreshold: 100}
          livenessProbe: {httpGet: {{ toJson $live }}, periodSeconds: 20, timeoutSeconds: 10}
          readinessProbe: {httpGet: {{ toJson $ready }}, periodSeconds: 5, timeoutSeconds: 5}
{{- end }}
