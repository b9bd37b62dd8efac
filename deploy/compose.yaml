# docker compose -f deploy/compose.yaml up --build --detach
name: eonlog

x-eonlog: &eonlog
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    # These three are the container's own. The data folder must outlive it: it holds the last checkpoint that was
    # signed, by which the service knows a Redis that was rolled back.
    EONLOG_DATA: /var/lib/eonlog
    EONLOG_HOST: 0.0.0.0
    EONLOG_PORT: 8000
    # Every other setting is passed on from your shell, or from deploy/.env. Paths are those inside the container.
    EONLOG_REDIS: ${EONLOG_REDIS:-redis://redis:6379}
    EONLOG_KEYRING: ${EONLOG_KEYRING:-/var/lib/eonlog/keyring.json}
    EONLOG_ARCHIVE: ${EONLOG_ARCHIVE:-/var/lib/eonlog/archive}
    # A volume of its own, or a URL such as s3://BUCKET/eonlog. Set it to nothing to keep no backup.
    EONLOG_BACKUP_TO: ${EONLOG_BACKUP_TO-/var/backups/eonlog}
    # A proxy on the host arrives from the network's gateway. Were it not believed, all callers would be one address.
    EONLOG_TRUSTED_PROXIES: ${EONLOG_TRUSTED_PROXIES:-${COMPOSE_SUBNET:-172.30.83}.1}
    EONLOG_ACCESS_LOG:
    EONLOG_ALLOW_DATA_LOSS:
    EONLOG_ARCHIVE_AFTER:
    EONLOG_BACKUP_DAYS:
    EONLOG_CORS_ORIGINS:
    EONLOG_FEED_DAYS:
    EONLOG_MIN_REPLICAS:
    EONLOG_OIDC_CLIENT:
    EONLOG_OIDC_ISSUER:
    EONLOG_OIDC_NAME:
    EONLOG_OIDC_SECRET:
    EONLOG_PROCESSES:
    EONLOG_QUEUE_REDIS:
    EONLOG_RATE_LIMITS:
    EONLOG_SIGN_UP:
    EONLOG_WEBHOOK_ALLOW:
    EONLOG_WITNESSES:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_SESSION_TOKEN:
    AWS_DEFAULT_REGION:
    AWS_ENDPOINT_URL:
    OTEL_SDK_DISABLED:
    OTEL_SERVICE_NAME:
    OTEL_RESOURCE_ATTRIBUTES:
    OTEL_TRACES_EXPORTER:
    OTEL_TRACES_SAMPLER:
    OTEL_TRACES_SAMPLER_ARG:
    OTEL_BSP_SCHEDULE_DELAY:
    OTEL_BSP_MAX_QUEUE_SIZE:
    OTEL_BSP_MAX_EXPORT_BATCH_SIZE:
    OTEL_EXPORTER_OTLP_ENDPOINT:
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:
    OTEL_EXPORTER_OTLP_PROTOCOL:
    OTEL_EXPORTER_OTLP_HEADERS:
    OTEL_EXPORTER_OTLP_TIMEOUT:
    OTEL_EXPORTER_OTLP_COMPRESSION:
    OTEL_EXPORTER_OTLP_CERTIFICATE:
    OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE:
    OTEL_EXPORTER_OTLP_CLIENT_KEY:
  volumes:
    - eonlog:/var/lib/eonlog
    # To outlive this disk, set COMPOSE_BACKUP to a folder on another, which user 10001 owns.
    - ${COMPOSE_BACKUP:-backup}:/var/backups/eonlog
  networks: [default, store]
  depends_on:
    redis:
      condition: service_healthy
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits:
    nofile: 65536
  restart: unless-stopped
  stop_grace_period: 15s

services:
  api:
    <<: *eonlog
    command: [serve, --no-workers]
    ports:
      - ${EONLOG_PUBLISH:-127.0.0.1:8000}:8000

  worker:
    <<: *eonlog
    command: [worker]
    # A worker has no port. The API's /readyz says whether one is alive.
    healthcheck:
      disable: true

  redis:
    image: redis:8
    # It has no password: only the API and the workers are on its network.
    command: [redis-server, /etc/eonlog/redis.conf, --dir, /data, --bind, 0.0.0.0, --protected-mode, "no"]
    volumes:
      - ./redis.conf:/etc/eonlog/redis.conf:ro
      - redis:/data
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 2s
      start_period: 5m
    restart: unless-stopped
    stop_grace_period: 30s

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    ports:
      - 127.0.0.1:9090:9090
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: ${COMPOSE_SUBNET:-172.30.83}.0/24
          gateway: ${COMPOSE_SUBNET:-172.30.83}.1
  store:
    internal: true

volumes:
  backup:
  eonlog:
  redis:
  prometheus:
