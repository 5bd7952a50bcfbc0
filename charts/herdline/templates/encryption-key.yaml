{{- with .Values.encryption }}
{{- if not .existingSecret }}
{{- $kept := (lookup "v1" "Secret" $.Release.Namespace (print (include "herdline.name" $) "-encryption")).data }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "herdline.metadata" (list $ "encryption") | nindent 2 }}
  annotations:
    # History outlives an uninstall, so its key must too.
    helm.sh/resource-policy: keep
# A tool that only renders the chart makes a new key each time. This keeps it from replacing the one in use.
immutable: true
data: {{ $kept | default (dict .key (randAlphaNum 48 | b64enc)) | toJson }}
{{- end }}
{{- end }}
