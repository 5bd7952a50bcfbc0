{{- if .Values.trial.enabled }}
{{- $name := include "herdline.name" . }}
{{- range $server, $own := include "herdline.trialServers" (print $name "-trial") | fromYaml }}
{{- $values := get $.Values.trial $server }}
---
apiVersion: v1
kind: Service
metadata: {{- include "herdline.metadata" (list $ $server) | nindent 2 }}
spec:
  clusterIP: None
  selector: {{- include "herdline.selector" (list $ $server) | nindent 4 }}
  ports: [{port: {{ $own.port }}}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "herdline.metadata" (list $ $server) | nindent 2 }}
spec:
  serviceName: {{ $name }}-{{ $server }}
  selector:
    matchLabels: {{- include "herdline.selector" (list $ $server) | nindent 6 }}
  template:
    metadata:
      labels: {{- include "herdline.selector" (list $ $server) | nindent 8 }}
    spec:
      {{- include "herdline.confinedPod" $own.user | nindent 6 }}
      automountServiceAccountToken: false
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: run, emptyDir: {}}
        # A pod's own /dev/shm has 64 MB, which PostgreSQL's parallel queries outgrow.
        - {name: shm, emptyDir: {medium: Memory}}
      containers:
        - name: {{ $server }}
          image: {{ $values.image }}
          {{- include "herdline.confinedContainer" . | nindent 10 }}
          args: {{ toJson $own.args }}
          env: {{ toJson $own.env }}
          resources: {{ toJson $values.resources }}
          readinessProbe: {exec: {command: {{ toJson $own.ready }}}, timeoutSeconds: 5}
          volumeMounts:
            - {name: data, mountPath: {{ $own.data }}}
            - {name: tmp, mountPath: /tmp}
            - {name: run, mountPath: /var/run/postgresql}
            - {name: shm, mountPath: /dev/shm}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $.Values.trial.storageClass }}
        storageClassName: {{ . }}
        {{- end }}
        resources: {requests: {storage: {{ $values.storage }}}}
{{- end }}
{{- end }}
