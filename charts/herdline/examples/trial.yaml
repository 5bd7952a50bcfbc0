# Everything in one namespace, on about 4 cores and 12 GB. It needs KubeRay and Strimzi.
trial:
  enabled: true
strimzi:
  tenants: [default]
settings:
  kafka_retention_mb: 2000
gateway:
  minReplicas: 1
  maxReplicas: 1
  resources:
    requests: {cpu: 200m}
stream:
  replicas: 1
  resources:
    requests: {cpu: 300m}
worker:
  resources:
    requests: {cpu: 100m, memory: 512Mi}
inference:
  ray:
    upgradeStrategy: None
    cpuWorkers:
      maxReplicas: 2
      resources:
        requests: {cpu: 500m, memory: 3Gi}
