{{/* One Serve application for each family, named after it: the gRPC proxy routes by that name. */}}
{{- define "herdline.serveConfig" -}}
{{- $ray := .Values.inference.ray -}}
proxy_location: EveryNode
http_options: {host: 0.0.0.0, port: 8000}
grpc_options:
  port: 9000
  grpc_servicer_functions: [herdline.model_server.ray_proxy.add_servicer]
logging_config: {encoding: JSON, enable_access_log: false}
applications:
  {{- range $family, $own := .Values.inference.families }}
  - name: {{ $family }}
    route_prefix: /{{ $family }}
    import_path: herdline.model_server.ray_app:build
    args:
      family: {{ $family }}
      min_replicas: {{ $own.minReplicas }}
      max_replicas: {{ $own.maxReplicas }}
      cpus: {{ $own.cpus }}
      gpu_share: {{ $own.gpuShare }}
      upscale_delay_s: {{ $ray.upscaleDelaySeconds }}
      downscale_delay_s: {{ $ray.downscaleDelaySeconds }}
      look_back_s: {{ $ray.lookBackSeconds }}
    {{- if gt (int $own.minReplicas) 1 }}
    deployments:
      - {name: {{ $family }}, max_replicas_per_node: {{ sub $own.minReplicas 1 }}}
    {{- end }}
  {{- end }}
{{- end }}

{{/* Takes (list $ GROUP GPUS). KubeRay supplies the command and the probes. */}}
{{- define "herdline.rayPod" -}}
{{- $root := first . }}{{ $group := index . 1 }}{{ $gpus := last . -}}
metadata:
  labels: {{- include "herdline.selector" (list $root "models") | nindent 4 }}
spec:
  {{- include "herdline.pod" (list $root dict) | nindent 2 }}
  {{- with $group.placement }}{{ toYaml . | nindent 2 }}{{ end }}
  {{- /* The head's autoscaler calls the Kubernetes API. */}}
  automountServiceAccountToken: {{ not (hasKey $group "cpus") }}
  terminationGracePeriodSeconds: 60
  containers:
    - name: ray
      {{- include "herdline.image" (list $root $gpus) | nindent 6 }}
      {{- include "herdline.container" (list $root dict) | nindent 6 }}
      {{- include "herdline.resources" (list $group.resources $gpus) | nindent 6 }}
      env:
        {{- include "herdline.historyEnv" $root | nindent 8 }}
        {{- range $root.Files.Lines "files/ray.env" }}
        {{- if and . (not (hasPrefix "#" .)) }}
        {{- $setting := splitn "=" 2 . }}
        - {name: {{ $setting._0 }}, value: {{ quote $setting._1 }}}
        {{- end }}
        {{- end }}
      # Calls keep coming until every node has heard that the pod is going. Ray then moves its replicas.
      lifecycle:
        preStop: {sleep: {seconds: 5}}
      ports:
        - {name: serve, containerPort: 8000}
        # KubeRay puts the gRPC port in the Service only under this name.
        - {name: serve-grpc, containerPort: 9000}
        {{- if not (hasKey $group "cpus") }}
        - {name: gcs-server, containerPort: 6379}
        - {name: dashboard, containerPort: 8265}
        {{- end }}
{{- end }}
