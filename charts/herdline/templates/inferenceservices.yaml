{{- if eq .Values.inference.runtime "kserve" }}
{{- $kserve := .Values.inference.kserve }}
{{- range $family, $own := .Values.inference.families }}
{{- $dashed := replace "_" "-" $family }}
{{- $gpus := ceil $own.gpuShare | int }}
---
apiVersion: serving.kserve.io/v1beta1
kind: InferenceService
metadata:
  name: {{ include "herdline.name" $ }}-{{ $dashed }}
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- include "herdline.selector" (list $ "models") | nindent 4 }}
    # The models ask for no key, so they get no route from outside.
    networking.kserve.io/visibility: cluster-local
  annotations:
    serving.kserve.io/deploymentMode: Standard
spec:
  predictor:
    {{- include "herdline.pod" (list $ dict) | nindent 4 }}
    {{- with empty $gpus | ternary $kserve.placement $kserve.gpuPlacement }}{{ toYaml . | nindent 4 }}{{ end }}
    labels:
      {{- include "herdline.selector" (list $ "models") | nindent 6 }}
      family: {{ $dashed }}
    minReplicas: {{ max 1 $own.minReplicas }}
    maxReplicas: {{ $own.maxReplicas }}
    scaleMetric: cpu
    scaleTarget: {{ $kserve.targetCpuPercent }}
    automountServiceAccountToken: false
    terminationGracePeriodSeconds: 60
    containers:
      - name: kserve-container
        {{- include "herdline.image" (list $ $gpus) | nindent 8 }}
        {{- include "herdline.container" (list $ dict) | nindent 8 }}
        {{- /* KServe's own limit is one core, unless there is another. */}}
        {{- $limits := dict "cpu" (max 1 (ceil $own.cpus)) "memory" $kserve.memory }}
        {{- $requests := dict "cpu" (toString $own.cpus) "memory" $kserve.memory }}
        {{- include "herdline.resources" (list (dict "requests" $requests "limits" $limits) $gpus) | nindent 8 }}
        command: [herdline, run, kserve, --family, {{ $family }}]
        env:
          {{- include "herdline.historyEnv" $ | nindent 10 }}
          - {name: HERDLINE_METRICS_PORT, value: "9464"}
        ports:
          - {name: h2c, containerPort: 9000, protocol: TCP}
          - {name: metrics, containerPort: 9464, protocol: TCP}
        lifecycle:
          preStop: {sleep: {seconds: 5}}
        startupProbe: {httpGet: {path: /v2/health/live, port: 9001}, periodSeconds: 3, failureThreshold: 100}
        livenessProbe: {httpGet: {path: /v2/health/live, port: 9001}, periodSeconds: 20, timeoutSeconds: 10}
        readinessProbe: {httpGet: {path: /v2/models/{{ $family }}/ready, port: 9001}, periodSeconds: 5, timeoutSeconds: 5}
---
# Headless, so that a client spreads its calls. Through KServe's own Service, one connection would reach one pod.
apiVersion: v1
kind: Service
metadata: {{- include "herdline.metadata" (list $ (print $dashed "-grpc")) | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "herdline.selector" (list $ "models") | nindent 4 }}
    family: {{ $dashed }}
  ports:
    - {name: grpc, port: 9000}
{{- end }}
{{- end }}
