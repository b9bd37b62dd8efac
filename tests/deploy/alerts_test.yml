# For `promtool test rules`: no alert fires on a well service, and each fires on its own fault.
rule_files: [../../deploy/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="eonlog"}', values: 1x20}
      - {series: eonlog_store_up, values: 1x20}
      - {series: eonlog_store_writable, values: 1x20}
      - {series: 'eonlog_workers{lane="clock"}', values: 1x20}
      - {series: 'eonlog_http_requests_total{route="/v1/me",method="GET",status="200"}', values: 0+1000x20}
      - {series: 'eonlog_http_requests_total{route="/v1/me",method="GET",status="503"}', values: 0+10x20}
      - {series: 'eonlog_queue_lag_seconds{lane="clock"}', values: 1x20}
      - {series: 'eonlog_redis_memory_used_bytes{server="primary"}', values: 90x20}
      - {series: 'eonlog_redis_memory_limit_bytes{server="primary"}', values: 0x20}
      - {series: 'eonlog_timer_lateness_seconds_bucket{lane="clock",le="1.0"}', values: 0+100x20}
      - {series: 'eonlog_timer_lateness_seconds_bucket{lane="clock",le="+Inf"}', values: 0+100x20}
      - {series: 'eonlog_http_request_duration_seconds_bucket{kind="action",le="0.5"}', values: 0+100x20}
      - {series: 'eonlog_http_request_duration_seconds_bucket{kind="action",le="+Inf"}', values: 0+100x20}
      - {series: 'eonlog_projection_lag_seconds{projection="lobby"}', values: 1x20}
      - {series: eonlog_stopped_projections, values: 0x20}
      - {series: eonlog_stuck_matches, values: 0x20}
      - {series: eonlog_held_matches, values: 0x20}
      - {series: eonlog_failed_rehearsals, values: 0x20}
      - {series: eonlog_witnesses_failing, values: 0x20}
      - {series: eonlog_damaged_matches, values: 0x20}
      - {series: eonlog_backup_set_up, values: 1x20}
      - {series: eonlog_backup_age_seconds, values: 4x20}
      - {series: eonlog_backup_late, values: 0x20}
      - {series: eonlog_backup_failing, values: 0x20}
      - {series: eonlog_backup_faults, values: 0x20}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}

  - interval: 1m
    input_series:
      - {series: 'up{job="eonlog"}', values: 0x20}
      - {series: eonlog_store_up, values: 0x20}
      - {series: eonlog_store_writable, values: 0x20}
      - {series: 'eonlog_workers{lane="clock"}', values: 0x20}
      - {series: 'eonlog_http_requests_total{route="/v1/me",method="GET",status="200"}', values: 0+1000x20}
      - {series: 'eonlog_http_requests_total{route="/v1/me",method="GET",status="503"}', values: 0+30x20}
      - {series: 'eonlog_queue_lag_seconds{lane="clock"}', values: 6x20}
      - {series: 'eonlog_redis_memory_used_bytes{server="primary"}', values: 90x20}
      - {series: 'eonlog_redis_memory_limit_bytes{server="primary"}', values: 100x20}
      - {series: 'eonlog_timer_lateness_seconds_bucket{lane="clock",le="1.0"}', values: 0+98x20}
      - {series: 'eonlog_timer_lateness_seconds_bucket{lane="clock",le="2.5"}', values: 0+100x20}
      - {series: 'eonlog_timer_lateness_seconds_bucket{lane="clock",le="+Inf"}', values: 0+100x20}
      - {series: 'eonlog_http_request_duration_seconds_bucket{kind="action",le="0.5"}', values: 0+98x20}
      - {series: 'eonlog_http_request_duration_seconds_bucket{kind="action",le="1.0"}', values: 0+100x20}
      - {series: 'eonlog_http_request_duration_seconds_bucket{kind="action",le="+Inf"}', values: 0+100x20}
      - {series: 'eonlog_projection_lag_seconds{projection="lobby"}', values: 61x20}
      - {series: eonlog_stopped_projections, values: 1x20}
      - {series: eonlog_stuck_matches, values: 2x20}
      - {series: eonlog_held_matches, values: 1x20}
      - {series: eonlog_failed_rehearsals, values: 1x20}
      - {series: eonlog_witnesses_failing, values: 1x20}
      - {series: eonlog_damaged_matches, values: 1x20}
      - {series: eonlog_backup_set_up, values: 0x20}
      - {series: eonlog_backup_age_seconds, values: 600x20}
      - {series: eonlog_backup_late, values: 1x20}
      - {series: eonlog_backup_failing, values: 1x20}
      - {series: eonlog_backup_faults, values: 0x20}
    promql_expr_test:
      - expr: count(count by (alertname) (ALERTS{alertstate="firing"}))
        eval_time: 20m
        exp_samples: [{labels: "{}", value: 19}]
    alert_rule_test:
      - alertname: EonlogBackupLate
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The backup's age is 10m 0s. GET /v1/status has its target and last error.
