# Your own Kafka, Redis and TimescaleDB. It needs KubeRay, KEDA and the Prometheus Operator.
image:
  repository: registry.example.com/herdline
database:
  existingSecret: herdline-database
redis:
  existingSecret: herdline-redis
kafka:
  servers: kafka-0.example.com:9093,kafka-1.example.com:9093
  existingSecret: herdline-kafka
  caSecret: herdline-kafka-ca
settings:
  kafka_replicas: 3
ingress:
  className: nginx
  host: herdline.example.com
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
  grpcHost: grpc.herdline.example.com
  grpcAnnotations:
    nginx.ingress.kubernetes.io/backend-protocol: GRPC
    nginx.ingress.kubernetes.io/proxy-body-size: "0"
  tlsSecret: herdline-tls
stream:
  keda:
    enabled: true
monitoring:
  otlpEndpoint: http://otel-collector.monitoring:4318
  prometheus: true
  dashboard: true
