# docker compose -f deploy/compose.yaml up --build --detach
name: eonlog

x-eonlog: &eonlog
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    EONLOG_REDIS: redis://redis:6379
    # The API and the workers must have the same keyring and archive. The data folder must outlive them too: it holds
    # the last checkpoint that they signed, by which they know a Redis that was rolled back.
    EONLOG_DATA: /var/lib/eonlog
    EONLOG_KEYRING: /var/lib/eonlog/keyring.json
    EONLOG_ARCHIVE: ${EONLOG_ARCHIVE:-/var/lib/eonlog/archive}
    # These are passed on from your shell, or from deploy/.env.
    EONLOG_ARCHIVE_AFTER:
    EONLOG_ACCESS_LOG:
    EONLOG_CORS_ORIGINS:
    EONLOG_PROCESSES:
    EONLOG_RATE_LIMITS:
    EONLOG_TRUSTED_PROXIES:
    EONLOG_WEBHOOK_ALLOW:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
    AWS_ENDPOINT_URL:
  volumes:
    - eonlog:/var/lib/eonlog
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
  store:
    internal: true

volumes:
  eonlog:
  redis:
  prometheus:
