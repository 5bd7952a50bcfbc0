{{- if .Values.trial.enabled }}
{{- $cluster := printf "%s-trial" (include "herdline.name" .) }}
apiVersion: kafka.strimzi.io/v1
kind: Kafka
metadata: {name: {{ $cluster }}, namespace: {{ .Release.Namespace }}}
spec:
  kafka:
    listeners:
      - {name: tls, port: 9093, type: internal, tls: true, authentication: {type: scram-sha-512}}
      {{- range .Values.trial.kafka.listeners }}
      - {{ toJson . }}
      {{- end }}
    authorization: {type: simple}
    config:
      auto.create.topics.enable: false
      default.replication.factor: 1
      min.insync.replicas: 1
      offsets.topic.replication.factor: 1
      transaction.state.log.replication.factor: 1
      transaction.state.log.min.isr: 1
  entityOperator:
    userOperator:
      resources:
        requests: {cpu: 50m, memory: 256Mi}
        limits: {memory: 512Mi}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaNodePool
metadata:
  name: {{ include "herdline.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {strimzi.io/cluster: {{ $cluster }}}
spec:
  replicas: 1
  roles: [controller, broker]
  {{- include "herdline.resources" (list .Values.trial.kafka.resources 0) | nindent 2 }}
  storage:
    type: persistent-claim
    size: {{ .Values.trial.kafka.storage }}
    {{- with .Values.trial.storageClass }}
    class: {{ . }}
    {{- end }}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: {{ $cluster }}-user
  namespace: {{ .Release.Namespace }}
  labels: {strimzi.io/cluster: {{ $cluster }}}
spec:
  authentication: {type: scram-sha-512}
  authorization:
    type: simple
    acls:
      - resource: {type: topic, patternType: prefix, name: herdline.}
        operations: [All]
      - resource: {type: group, patternType: literal, name: herdline-stream}
        operations: [Read, Describe]
{{- end }}
