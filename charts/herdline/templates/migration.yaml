apiVersion: batch/v1
kind: Job
metadata:
  {{- include "herdline.metadata" (list . "migration") | nindent 2 }}
  annotations:
    # Before an install, the trial's database would not exist yet. Before an upgrade, a failure stops it
    # with the old pods still serving. Migrating takes a lock, and is one transaction.
    helm.sh/hook: post-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  backoffLimit: 1
  ttlSecondsAfterFinished: 86400
  template:
    metadata:
      labels: {{- include "herdline.selector" (list . "migration") | nindent 8 }}
    spec:
      {{- include "herdline.pod" (list . dict) | nindent 6 }}
      {{- with .Values.gateway.placement }}{{ toYaml . | nindent 6 }}{{ end }}
      automountServiceAccountToken: false
      restartPolicy: Never
      containers:
        - name: migration
          {{- include "herdline.image" (list . false) | nindent 10 }}
          {{- include "herdline.container" (list . dict) | nindent 10 }}
          command: [herdline, migrate, --wait-s, "240"]
          env: {{- include "herdline.historyEnv" . | nindent 12 }}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
