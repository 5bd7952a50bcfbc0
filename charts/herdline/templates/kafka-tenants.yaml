{{- $trial := .Values.trial.enabled | ternary (printf "%s-trial" (include "herdline.name" .)) "" }}
{{- $usual := .Values.settings.tenant_ingest_mb_per_s | default 50 }}
{{- range $tenant, $_ := .Values.strimzi.quotas }}
{{- if not (has $tenant $.Values.strimzi.tenants) }}
{{- fail (printf "strimzi.quotas names %s, which is not in strimzi.tenants" $tenant) }}
{{- end }}
{{- end }}
{{- range $tenant := .Values.strimzi.tenants }}
---
apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: herdline-tenant-{{ $tenant }}
  namespace: {{ $.Release.Namespace }}
  labels:
    strimzi.io/cluster: {{ $.Values.strimzi.cluster | default $trial | required "strimzi.tenants needs strimzi.cluster" }}
spec:
  authentication: {type: scram-sha-512}
  quotas:
    producerByteRate: {{ get $.Values.strimzi.quotas $tenant | default $usual | mulf 1e6 | int64 }}
  authorization:
    type: simple
    # Each prefix ends with a dot, or tenant acme would reach acme2.
    acls:
      - resource: {type: topic, patternType: prefix, name: herdline.in.{{ $tenant }}.}
        operations: [Write, Describe]
      - resource: {type: topic, patternType: prefix, name: herdline.out.{{ $tenant }}.}
        operations: [Read, Describe]
      - resource: {type: group, patternType: prefix, name: herdline.{{ $tenant }}.}
        operations: [Read]
{{- end }}
