{{/* What sets each of the trial's own servers apart. Takes the name of their Secret. */}}
{{- define "herdline.trialServers" -}}
timescaledb:
  user: 70
  port: 5432
  data: /var/lib/postgresql/data
  ready: [pg_isready, --host, 127.0.0.1]
  args: [postgres, -c, shared_preload_libraries=timescaledb, -c, timescaledb.telemetry_level=off, -c, max_connections=200]
  env:
    - {name: POSTGRES_USER, value: herdline}
    - {name: PGDATA, value: /var/lib/postgresql/data/history}
    - {name: TIMESCALEDB_TELEMETRY, value: "off"}
    - {name: NO_TS_TUNE, value: "true"}
    - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: {{ . }}, key: database-password}}}
redis:
  user: 999
  port: 6379
  data: /data
  ready: [sh, -c, "redis-cli ping | grep -q PONG"]
  args: [redis-server, --requirepass, $(REDISCLI_AUTH), --appendonly, "yes"]
  env:
    - {name: REDISCLI_AUTH, valueFrom: {secretKeyRef: {name: {{ . }}, key: redis-password}}}
{{- end }}
