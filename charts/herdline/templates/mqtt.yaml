{{- range $bridge := .Values.mqtt.bridges }}
{{- $name := print "mqtt-" $bridge.name }}
{{- $secrets := dict "kafka" (include "herdline.servers" $ | fromYaml).kafka.caSecret "mqtt" $bridge.caSecret }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "herdline.metadata" (list $ $name) | nindent 2 }}
spec:
  # A broker lets one client at a time have a session, and keeps its messages between two pods.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "herdline.selector" (list $ $name) | nindent 6 }}
  template:
    metadata:
      labels: {{- include "herdline.selector" (list $ $name) | nindent 8 }}
    spec:
      {{- include "herdline.pod" (list $ $secrets) | nindent 6 }}
      {{- with $.Values.mqtt.placement }}{{ toYaml . | nindent 6 }}{{ end }}
      automountServiceAccountToken: false
      containers:
        - name: mqtt
          {{- include "herdline.image" (list $ 0) | nindent 10 }}
          {{- include "herdline.container" (list $ $secrets) | nindent 10 }}
          {{- include "herdline.resources" (list $.Values.mqtt.resources 0) | nindent 10 }}
          command: [herdline, mqtt, --farm, {{ quote $bridge.farm }}{{ range $bridge.topics }}, --topic, {{ quote . }}{{ end }}]
          env:
            {{- range include "herdline.env" $ | fromYamlArray }}{{ if ne .name "HERDLINE_TENANT" }}
            - {{ toJson . }}
            {{- end }}{{ end }}
            - {name: HERDLINE_METRICS_PORT, value: "9464"}
            - {name: HERDLINE_TENANT, value: {{ quote $bridge.tenant }}}
            - name: HERDLINE_MQTT_URL
              valueFrom:
                secretKeyRef: {name: {{ quote $bridge.existingSecret }}, key: {{ $bridge.key | default "url" | quote }}}
            {{- if $bridge.caSecret }}
            - {name: HERDLINE_MQTT_CA_FILE, value: /mqtt/ca.crt}
            {{- end }}
          ports: [{name: metrics, containerPort: 9464}]
          startupProbe: {httpGet: {path: /livez, port: metrics}, periodSeconds: 3, failureThreshold: 100}
          livenessProbe: {httpGet: {path: /livez, port: metrics}, periodSeconds: 20, timeoutSeconds: 10}
          readinessProbe: {httpGet: {path: /readyz, port: metrics}, periodSeconds: 5, timeoutSeconds: 5}
{{- end }}
