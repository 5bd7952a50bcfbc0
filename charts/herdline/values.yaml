image:
  # Built from infra/Dockerfile.
  repository: herdline
  # Left empty: the chart's appVersion.
  tag: ""
  # For pods with a GPU. Left empty: the tag, with "-cuda" after it.
  cudaTag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Your own servers, through Secrets that exist already. `trial.enabled` fills these three in.
database:
  existingSecret: ""
  # Holds postgresql://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full
  key: url
  # A Secret whose ca.crt signed the server's certificate. verify-full needs it, or an sslrootcert in the URL:
  # for a public authority, sslrootcert=/etc/ssl/certs/ca-certificates.crt
  caSecret: ""
redis:
  existingSecret: ""
  # Holds rediss://:PASSWORD@HOST:6379
  key: url
kafka:
  # HOST:PORT, with commas between.
  servers: ""
  securityProtocol: SASL_SSL
  saslMechanism: SCRAM-SHA-512
  username: herdline
  existingSecret: ""
  key: password
  # A Secret whose ca.crt signed the brokers' certificates. Left empty: the system's authorities.
  caSecret: ""

# The key that encrypts the secrets in history; see docs/operations.md#secrets.
encryption:
  # Left empty: the chart makes the Secret RELEASE-encryption once, and never removes it. Keep a copy, apart from your backups.
  existingSecret: ""
  # Holds 32 or more random characters.
  key: key

# For invitations and notifications. It needs settings.mail_from.
mail:
  existingSecret: ""
  # Holds smtp://USER:PASSWORD@HOST:587
  key: url

# Secrets to mount at /secrets/NAME, such as the authority that a Redis URL's ssl_ca_certs names.
mountSecrets: []

# Any setting of docs/settings.md in lower case, without its prefix: {keep_acceleration_days: 3}
settings: {}
# More variables for every container that runs Herdline, such as settings that come from Secrets.
# Each replaces the chart's own of the same name.
extraEnv: []

gateway:
  minReplicas: 2
  # Above minReplicas, a HorizontalPodAutoscaler holds the CPU at this share of its request.
  maxReplicas: 6
  targetCpuPercent: 70
  # A kubernetes.io/tls Secret. With it the gateway itself accepts only TLS.
  tlsSecret: ""
  # Behind routes or an Ingress, the networks whose X-Forwarded headers are believed. Narrow it to your proxy's.
  trustedProxies: 10.0.0.0/8,100.64.0.0/10,172.16.0.0/12,192.168.0.0/16,fc00::/7
  service:
    type: ClusterIP
    annotations: {}
  resources:
    requests: {cpu: 500m, memory: 768Mi}
    limits: {memory: 2Gi}
  # nodeSelector, tolerations, affinity and priorityClassName.
  placement: {}

# Gateway API routes, on a Gateway of your own.
routes:
  gateway: ""
  # Left empty: the release's.
  namespace: ""
  # The name of its HTTPS listener. Required, since keys travel in headers.
  listener: ""
  # For the pages and REST. Left empty: no HTTPRoute.
  host: ""
  # gRPC needs a host of its own. Left empty: no GRPCRoute.
  grpcHost: ""

# The same through an Ingress controller.
ingress:
  className: ""
  # For the pages and REST. Left empty: no Ingress.
  host: ""
  annotations: {}
  # gRPC needs a host of its own, and an annotation that tells your controller so.
  grpcHost: ""
  grpcAnnotations: {}
  # Required with either host, since keys travel in headers.
  tlsSecret: ""

stream:
  replicas: 2
  # Scale from `replicas` up on Kafka's lag. It needs KEDA.
  keda:
    enabled: false
    maxReplicas: 12
    lagMessages: 2000
  resources:
    requests: {cpu: "1", memory: 1536Mi}
    limits: {memory: 3584Mi}
  placement: {}

worker:
  replicas: 1
  # Above 0, it runs the CUDA image and trains networks on a GPU.
  gpus: 0
  resources:
    requests: {cpu: 500m, memory: 1Gi}
    limits: {memory: 6Gi}
  placement: {}

mqtt:
  # One pod for each, which takes a farm's uplinks from a broker. The Secret holds the broker's URL under `url`.
  # - {name: north, tenant: acme, farm: north, existingSecret: north-mqtt, topics: [application/ID/device/+/event/+]}
  bridges: []
  resources:
    requests: {cpu: 50m, memory: 300Mi}
    limits: {memory: 1Gi}
  placement: {}

inference:
  # ray needs KubeRay; kserve needs KServe.
  runtime: ray
  # gpuShare is how much of a GPU a replica reserves; 0 runs on the CPU. KServe rounds it up to a whole one.
  # From a minReplicas of 2, Ray never puts that many replicas in one pod, so the family outlives the loss of a pod.
  families:
    behavior: {minReplicas: 1, maxReplicas: 8, cpus: 1, gpuShare: 0}
    stress: {minReplicas: 1, maxReplicas: 2, cpus: 0.2, gpuShare: 0}
    animal_state: {minReplicas: 1, maxReplicas: 4, cpus: 0.4, gpuShare: 0}
    barn_climate: {minReplicas: 1, maxReplicas: 2, cpus: 0.2, gpuShare: 0}
    intake: {minReplicas: 1, maxReplicas: 2, cpus: 0.2, gpuShare: 0}
  ray:
    # The version in the image.
    version: 2.61.0
    # NewCluster upgrades with no gap, and needs room for two Ray clusters meanwhile. None does neither.
    upgradeStrategy: NewCluster
    upscaleDelaySeconds: 10
    downscaleDelaySeconds: 300
    lookBackSeconds: 30
    # The container beside the head that adds and removes worker pods.
    autoscaler:
      # A pod with no replica in it is removed after this long.
      idleSeconds: 60
      resources:
        requests: {cpu: 100m, memory: 256Mi}
        limits: {memory: 512Mi}
    head:
      resources:
        requests: {cpu: 500m, memory: 3Gi}
        limits: {memory: 3Gi}
      placement: {}
    cpuWorkers:
      minReplicas: 1
      maxReplicas: 8
      # What Ray hands out to the families' replicas in each pod.
      cpus: 2
      resources:
        requests: {cpu: "2", memory: 4Gi}
        limits: {memory: 4Gi}
      placement: {}
    # One GPU each. The group exists only if a family has a gpuShare.
    gpuWorkers:
      minReplicas: 0
      maxReplicas: 4
      cpus: 4
      resources:
        requests: {cpu: "4", memory: 16Gi}
        limits: {memory: 16Gi}
      placement: {}
  kserve:
    targetCpuPercent: 60
    memory: 2Gi
    placement: {}
    gpuPlacement: {}

monitoring:
  # An OpenTelemetry collector's OTLP/HTTP address, for traces and metrics.
  otlpEndpoint: ""
  # A PodMonitor and a PrometheusRule. They need the Prometheus Operator.
  prometheus: false
  # Labels by which your Prometheus selects them.
  labels: {}
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # Where you publish docs/runbooks.md.
  runbookUrl: docs/runbooks.md

# Ray and KServe ask for no key, so only these policies keep other pods from the models.
networkPolicy:
  enabled: true
  # Peers that may reach the gateway. Left empty: anyone.
  gatewayFrom: []
  monitoringNamespace: monitoring
  kuberayNamespace: kuberay

# One small TimescaleDB, Redis and Strimzi Kafka, with generated passwords and no redundancy.
trial:
  enabled: false
  storageClass: ""
  timescaledb:
    image: timescale/timescaledb:2.19.3-pg17
    storage: 20Gi
    resources:
      requests: {cpu: 100m, memory: 512Mi}
      limits: {memory: 1Gi}
  redis:
    image: redis:7.4-alpine
    storage: 2Gi
    resources:
      requests: {cpu: 50m, memory: 128Mi}
      limits: {memory: 512Mi}
  kafka:
    storage: 30Gi
    resources:
      requests: {cpu: 200m, memory: 1Gi}
      limits: {memory: 1536Mi}
    # More Strimzi listeners, for senders outside the cluster.
    listeners: []

# A KafkaUser for each tenant, confined to its own topics. It needs Strimzi, in this namespace.
strimzi:
  # Left empty: the trial's.
  cluster: ""
  tenants: []
  # Megabytes a second that a tenant may produce, as {acme: 200}. The others get settings.tenant_ingest_mb_per_s.
  quotas: {}
