{{/* Takes a user id. */}}
{{- define "herdline.confinedPod" -}}
# Links would add variables such as HERDLINE_GATEWAY_PORT, which are refused as misspelt settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "herdline.confinedContainer" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Takes (list $ SECRETS), where SECRETS maps a folder to a Secret. It ends with the list of volumes. */}}
{{- define "herdline.pod" -}}
{{- $values := (first .).Values -}}
{{ include "herdline.confinedPod" 10001 }}
{{- with $values.image.pullSecrets }}
imagePullSecrets: [{{ range . }}{name: {{ quote . }}}, {{ end }}]
{{- end }}
volumes:
  - {name: tmp, emptyDir: {}}
  {{- range $index, $secret := $values.mountSecrets }}
  - {name: secret-{{ $index }}, secret: {secretName: {{ quote $secret }}}}
  {{- end }}
  {{- range $folder, $secret := merge (dict "database" $values.database.caSecret) (last .) }}{{ if $secret }}
  - {name: {{ $folder }}, secret: {secretName: {{ quote $secret }}}}
  {{- end }}{{ end }}
{{- end }}

{{/* Takes the same as "herdline.pod". */}}
{{- define "herdline.container" -}}
{{ include "herdline.confinedContainer" . }}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- range $index, $secret := (first .).Values.mountSecrets }}
  - {name: secret-{{ $index }}, mountPath: /secrets/{{ $secret }}, readOnly: true}
  {{- end }}
  {{- range $folder, $secret := merge (dict "database" (first .).Values.database.caSecret) (last .) }}{{ if $secret }}
  - {name: {{ $folder }}, mountPath: /{{ $folder }}, readOnly: true}
  {{- end }}{{ end }}
{{- end }}

{{/* Takes (list RESOURCES GPUS). */}}
{{- define "herdline.resources" -}}
{{- $gpus := dict }}{{ with last . }}{{ $gpus = dict "limits" (dict "nvidia.com/gpu" .) }}{{ end -}}
{{- $resources := merge $gpus (deepCopy (first .)) -}}
{{- /* An operator's schema takes 0.5 only as text. */ -}}
{{- range $amounts := $resources }}{{ with $amounts.cpu }}{{ $_ := set $amounts "cpu" (toString .) }}{{ end }}{{ end -}}
resources: {{- toYaml $resources | nindent 2 }}
{{- end }}
