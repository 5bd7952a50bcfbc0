# Everything in one namespace, on 4 cores and 8 GB. It needs KubeRay and Strimzi.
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
    requests: {cpu: 100m, memory: 384Mi}
stream:
  replicas: 1
  resources:
    requests: {cpu: 200m, memory: 768Mi}
worker:
  resources:
    requests: {cpu: 100m, memory: 384Mi}
inference:
  ray:
    upgradeStrategy: None
    head:
      resources:
        requests: {cpu: 200m, memory: 1152Mi}
    cpuWorkers:
      maxReplicas: 2
      resources:
        requests: {cpu: 300m, memory: 1152Mi}
