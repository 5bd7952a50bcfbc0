# The cluster profile on one machine. Only the gateway is published, and only on loopback.
#   for name in DATABASE_PASSWORD REDIS_PASSWORD ENCRYPTION_KEY; do echo "$name=$(openssl rand -hex 32)"; done > infra/.env
#   docker compose -f infra/compose.yaml up --build --wait
#   docker compose -f infra/compose.yaml exec gateway herdline doctor
name: herdline

x-environment: &environment
  HERDLINE_PROFILE: cluster
  HERDLINE_DATABASE_URL: postgresql://herdline:${DATABASE_PASSWORD:?set it in infra/.env}@timescaledb/herdline
  HERDLINE_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in infra/.env}@redis
  HERDLINE_ENCRYPTION_KEY: ${ENCRYPTION_KEY:?set it in infra/.env}
  HERDLINE_KAFKA_SERVERS: kafka:9092
  HERDLINE_MODEL_SERVER: models:9000
  HERDLINE_METRICS_PORT: "9464"
  HERDLINE_OTLP_ENDPOINT: ${OTLP_ENDPOINT:-}

x-healthcheck: &healthcheck
  interval: 10s
  start_period: 3m

x-process: &process
  image: herdline:0.1.0
  pull_policy: never
  environment: *environment
  init: true
  read_only: true
  cap_drop: [ALL]
  restart: unless-stopped
  stop_grace_period: 1m
  volumes: ["data:/data", /tmp]
  healthcheck: {<<: *healthcheck, test: "wget -qO- http://127.0.0.1:9464/readyz"}
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}
    timescaledb: {condition: service_healthy}

services:
  gateway:
    <<: *process
    build: {context: .., dockerfile: infra/Dockerfile}
    command: [herdline, run, gateway]
    ports: ["127.0.0.1:8080:8080", "127.0.0.1:8081:8081"]
    healthcheck: {<<: *healthcheck, test: "wget -qO- http://127.0.0.1:8080/healthz"}
  stream:
    <<: *process
    command: [herdline, run, stream]
  worker:
    <<: *process
    command: [herdline, run, worker]
  models:
    <<: *process
    environment: {<<: *environment, RAY_AUTH_MODE: token}
    env_file: ../charts/herdline/files/ray.env
    shm_size: 512m
    command:
      - bash
      - -ec
      - |
        export RAY_AUTH_TOKEN=$$(python -c "import secrets; print(secrets.token_hex())")
        ray start --head --include-dashboard=false --object-store-memory=200000000 \
          --include-log-monitor=false --no-monitor
        herdline run model-server
        while ray health-check; do sleep 30; done
        exit 1
    healthcheck: {<<: *healthcheck, test: "wget -qO- http://127.0.0.1:8000/-/healthz"}

  timescaledb:
    image: timescale/timescaledb:2.19.3-pg17
    # Docker's 64 MB is too little for parallel queries.
    shm_size: 1g
    restart: unless-stopped
    environment:
      POSTGRES_USER: herdline
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
      TIMESCALEDB_TELEMETRY: "off"
      TS_TUNE_MAX_CONNS: "200"
    volumes: ["history:/var/lib/postgresql/data"]
    healthcheck: {<<: *healthcheck, test: "pg_isready --host 127.0.0.1"}
  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command: [redis-server, --requirepass, "${REDIS_PASSWORD}", --appendonly, "yes"]
    environment: {REDISCLI_AUTH: "${REDIS_PASSWORD}"}
    volumes: ["features:/data"]
    healthcheck: {<<: *healthcheck, test: "redis-cli ping | grep -q PONG"}
  kafka:
    image: apache/kafka:4.1.2
    restart: unless-stopped
    environment:
      KAFKA_NODE_ID: "1"
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
    volumes: ["topics:/var/lib/kafka/data"]
    healthcheck: {<<: *healthcheck, test: [CMD, bash, -c, ": < /dev/tcp/127.0.0.1/9092"]}

volumes: {data: {}, history: {}, features: {}, topics: {}}
