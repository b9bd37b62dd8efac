groups:
  - name: eonlog
    rules:
      - alert: EonlogApiDown
        expr: up{job="eonlog"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The API does not answer.

      - alert: EonlogStoreDown
        expr: eonlog_store_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The API cannot reach Redis.

      - alert: EonlogStoreRefusesWrites
        expr: eonlog_store_writable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Redis answers, but an action could not be stored. GET /readyz says why.

      - alert: EonlogNoWorker
        expr: max by (lane) (eonlog_workers) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No worker is alive for a lane.

      - alert: EonlogRequestsFailing
        expr: >
          sum(max by (route, method, status) (rate(eonlog_http_requests_total{status=~"5..", route!="/readyz"}[5m])))
          > 0.02 * sum(max by (route, method, status) (rate(eonlog_http_requests_total[5m])))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: More than 2% of requests fail.

      - alert: EonlogQueueBehind
        expr: max by (lane) (eonlog_queue_lag_seconds) > 5
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Matches wait more than 5 s for a worker.

      - alert: EonlogRedisNearlyFull
        expr: max by (server) (eonlog_redis_memory_used_bytes / (eonlog_redis_memory_limit_bytes > 0)) > 0.85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Redis uses more than 85% of its maxmemory.

      - alert: EonlogTimersLate
        expr: >
          histogram_quantile(0.99, max by (le) (rate(eonlog_timer_lateness_seconds_bucket{lane="clock"}[5m]))) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of timeouts and resolutions are over a second late.

      - alert: EonlogActionsSlow
        expr: >
          histogram_quantile(0.99, max by (le) (rate(eonlog_http_request_duration_seconds_bucket{kind="action"}[5m])))
          > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 1% of actions take over half a second.

      - alert: EonlogProjectionBehind
        expr: max by (projection) (eonlog_projection_lag_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A read model is more than a minute behind.

      - alert: EonlogMatchesHeld
        expr: max(eonlog_held_matches) > 0
        labels: {severity: critical}
        annotations:
          summary: A game's rules have raised, and a match is held. Mend them, and run `eonlog moderate resume-held`.

      - alert: EonlogRehearsalFailed
        expr: max(eonlog_failed_rehearsals) > 0
        labels: {severity: warning}
        annotations:
          summary: A game's installed code fails a stored match. GET /v1/status names it.

      - alert: EonlogProjectionStopped
        expr: max(eonlog_stopped_projections) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A plug-in's read model has stopped. GET /v1/status says why.

      - alert: EonlogMatchesStuck
        expr: max(eonlog_stuck_matches - eonlog_held_matches) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A match's job keeps failing. GET /v1/status names it.

      - alert: EonlogWitnessFailing
        expr: max(eonlog_witnesses_failing) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A witness does not cosign the ledger. GET /v1/status says why.

      - alert: EonlogMatchesDamaged
        expr: max(eonlog_damaged_matches) > 0
        labels: {severity: critical}
        annotations:
          summary: A stored log is not as it was written. `eonlog damaged list` names it.

      - alert: EonlogNoBackup
        expr: max(eonlog_backup_set_up) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No backup is set up, so a lost disk loses everything. Give the workers --backup-to.

      - alert: EonlogBackupLate
        expr: max(eonlog_backup_age_seconds) and max(eonlog_backup_late) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The backup's age is {{ $value | humanizeDuration }}. GET /v1/status has its target and last error.

      - alert: EonlogBackupFaulty
        expr: max(eonlog_backup_failing) > 0 or max(eonlog_backup_faults) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Backing up or pruning fails, or the backup lacks a sound copy of a log. GET /v1/status says which.
