# What the tests change in examples/production.yaml, in 0.1.0's chart and in today's.
image:
  repository: localhost/herdline
kafka: {servers: "10.244.0.1:9092", securityProtocol: PLAINTEXT, caSecret: ""}
settings: {kafka_replicas: 1, train_automatically: false}
monitoring: {otlpEndpoint: "", prometheus: false}

# Requests small enough that the pods of an upgrade fit a node with two cores.
gateway:
  resources: &small {requests: {cpu: 10m, memory: 64Mi}}
stream:
  resources: *small
  keda: {enabled: false}
worker:
  resources: *small
inference:
  families:
    behavior: {maxReplicas: 3}
  ray:
    upscaleDelaySeconds: 5
    downscaleDelaySeconds: 5
    lookBackSeconds: 6
    head:
      resources: *small
    cpuWorkers:
      # KubeRay would spell these as 10m and 1Gi.
      resources: {requests: {cpu: "0.01", memory: 1024Mi}}
