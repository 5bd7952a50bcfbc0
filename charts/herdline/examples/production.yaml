# Your own Kafka, Redis and TimescaleDB. It needs KubeRay, KEDA, a Gateway and the Prometheus Operator.
image:
  repository: registry.example.com/herdline
database:
  existingSecret: herdline-database
  caSecret: herdline-database-ca
redis:
  existingSecret: herdline-redis
kafka:
  servers: kafka-0.example.com:9093,kafka-1.example.com:9093
  existingSecret: herdline-kafka
  caSecret: herdline-kafka-ca
encryption:
  existingSecret: herdline-encryption
settings:
  kafka_replicas: 3
routes:
  gateway: public
  namespace: gateways
  listener: https
  host: herdline.example.com
  grpcHost: grpc.herdline.example.com
stream:
  keda:
    enabled: true
# Two replicas, in two pods, of each family that Predict calls. Behavior's answers are read from history.
inference:
  families:
    stress: {minReplicas: 2}
    animal_state: {minReplicas: 2}
    barn_climate: {minReplicas: 2}
    intake: {minReplicas: 2}
  ray:
    cpuWorkers:
      minReplicas: 2
monitoring:
  otlpEndpoint: http://otel-collector.monitoring:4318
  prometheus: true
  dashboard: true
