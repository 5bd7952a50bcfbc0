# Prometheus rules. The chart narrows `namespace` to the release's.
groups:
  - name: herdline
    rules:
      - alert: HerdlineStreamDown
        expr: absent(herdline_kafka_lag{namespace=~".*"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No stream service is reading Kafka.
          runbook_url: docs/runbooks.md#herdlinestreamdown
      - alert: HerdlineKafkaLag
        expr: sum by (namespace) (herdline_kafka_lag{namespace=~".*"}) > 10000
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages wait in Kafka."
          runbook_url: docs/runbooks.md#herdlinekafkalag
      - alert: HerdlineKafkaGap
        # The second part catches a gap that a new pod found before it was first scraped.
        expr: |
          sum by (namespace, cause) (
            increase(herdline_kafka_gaps_total{namespace=~".*"}[1h]) > 0
            or (herdline_kafka_gaps_total{namespace=~".*"} unless herdline_kafka_gaps_total{namespace=~".*"} offset 1h)
          ) > 0
        labels: {severity: critical}
        annotations:
          summary: Kafka lost messages ({{ $labels.cause }}), so some readings may have to be sent again.
          runbook_url: docs/runbooks.md#herdlinekafkagap
      - alert: HerdlinePredictionsLate
        expr: histogram_quantile(0.9, sum by (namespace, le) (rate(herdline_freshness_seconds_bucket{namespace=~".*"}[10m]))) > 5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A tenth of batches wait over {{ $value | humanizeDuration }} for their answers.
          runbook_url: docs/runbooks.md#herdlinepredictionslate
      - alert: HerdlineWorkStuck
        expr: max by (namespace) (herdline_backlog_age_seconds{namespace=~".*"}) > 300
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Stored readings have had no answer for {{ $value | humanizeDuration }}.
          runbook_url: docs/runbooks.md#herdlineworkstuck
      - alert: HerdlineStageFailing
        expr: sum by (namespace, stage) (rate(herdline_stage_duration_seconds_count{namespace=~".*", outcome="error"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The stage {{ $labels.stage }} keeps failing.
          runbook_url: docs/runbooks.md#herdlinestagefailing
      - alert: HerdlineCallsFailing
        expr: |
          sum by (namespace) (rate(herdline_request_duration_seconds_count{namespace=~".*", outcome="error"}[5m]))
            / sum by (namespace) (rate(herdline_request_duration_seconds_count{namespace=~".*"}[5m])) > 0.02
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of API calls fail through no fault of the caller."
          runbook_url: docs/runbooks.md#herdlinecallsfailing
      - alert: HerdlineReadingsRejected
        expr: |
          sum by (namespace, tenant) (rate(herdline_rejects_total{namespace=~".*"}[15m]))
            > 0.05 * sum by (namespace, tenant) (rate(herdline_readings_total{namespace=~".*"}[15m]))
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Over one in twenty readings of tenant {{ $labels.tenant }} is rejected.
          runbook_url: docs/runbooks.md#herdlinereadingsrejected
      - alert: HerdlineChoreFailing
        expr: time() - max by (namespace, loop) (herdline_loop_last_success_seconds{namespace=~".*", loop!="training"}) > 3 * 3600
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.loop }} has not finished for {{ $value | humanizeDuration }}."
          runbook_url: docs/runbooks.md#herdlinechorefailing
