{{- $secrets := dict "kafka" (include "herdline.servers" . | fromYaml).kafka.caSecret }}
apiVersion: v1
kind: Pod
metadata:
  {{- include "herdline.metadata" (list . "doctor") | nindent 2 }}
  annotations:
    helm.sh/hook: test
spec:
  {{- include "herdline.pod" (list . $secrets) | nindent 2 }}
  {{- with .Values.gateway.placement }}{{ toYaml . | nindent 2 }}{{ end }}
  automountServiceAccountToken: false
  restartPolicy: Never
  containers:
    - name: doctor
      {{- include "herdline.image" (list . false) | nindent 6 }}
      {{- include "herdline.container" (list . $secrets) | nindent 6 }}
      command: [herdline, doctor, --gateway, "{{ include "herdline.name" . }}-gateway:8080"]
      env: {{- include "herdline.env" . | nindent 8 }}
      resources:
        requests: {cpu: 100m, memory: 256Mi}
        limits: {memory: 1Gi}
