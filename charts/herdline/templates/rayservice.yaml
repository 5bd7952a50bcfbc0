{{- if eq .Values.inference.runtime "ray" }}
{{- $ray := .Values.inference.ray }}
{{- $groups := dict "cpu" $ray.cpuWorkers }}
{{- range $family, $own := .Values.inference.families }}
{{- $group := empty $own.gpuShare | ternary "cpu" "gpu" }}
{{- $_ := set $groups $group (get $ray (print $group "Workers")) }}
{{- if gt (float64 $own.cpus) (float64 (get $groups $group).cpus) }}
{{- fail (printf "a replica of %s needs more cpus than a pod of inference.ray.%sWorkers has" $family $group) }}
{{- end }}
{{- end }}
apiVersion: ray.io/v1
kind: RayService
metadata:
  {{- include "herdline.metadata" (list . "models") | nindent 2 }}
  # KubeRay would add this by writing the whole object back in its own spelling. That would make it the owner of
  # workerGroupSpecs, and the next `helm upgrade` would fail with a conflict.
  finalizers: [ray.io/rayservice-finalizer]
spec:
  upgradeStrategy: {type: {{ $ray.upgradeStrategy }}}
  serveConfigV2: | {{- include "herdline.serveConfig" . | nindent 4 }}
  rayClusterConfig:
    rayVersion: {{ quote $ray.version }}
    # The token guards the dashboard and the cluster itself, but not the models' port.
    authOptions: {mode: token}
    enableInTreeAutoscaling: true
    autoscalerOptions:
      # With this, KubeRay also replaces a failed pod rather than restart its container, as Ray's autoscaler requires.
      version: v2
      idleTimeoutSeconds: {{ $ray.autoscaler.idleSeconds }}
      {{- include "herdline.resources" (list $ray.autoscaler.resources 0) | nindent 6 }}
      {{- include "herdline.confinedContainer" . | nindent 6 }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
    headGroupSpec:
      # With no CPU to hand out, the head runs no model.
      rayStartParams: {num-cpus: "0", object-store-memory: "200000000", include-log-monitor: "false"}
      template: {{- include "herdline.rayPod" (list . $ray.head 0) | nindent 8 }}
    workerGroupSpecs:
      {{- range $name, $group := $groups }}
      - groupName: {{ $name }}
        replicas: {{ $group.minReplicas }}
        minReplicas: {{ $group.minReplicas }}
        maxReplicas: {{ $group.maxReplicas }}
        rayStartParams:
          {num-cpus: {{ quote $group.cpus }}, object-store-memory: "200000000", include-log-monitor: "false"}
        template: {{- include "herdline.rayPod" (list $ $group (eq $name "gpu" | ternary 1 0)) | nindent 10 }}
      {{- end }}
{{- end }}
