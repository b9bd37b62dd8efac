# From the repository's root: docker build -f deploy/Dockerfile -t eonlog .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
# eonlog/ holds a symlink to each layer, so the layers must lie beside it.
COPY eonlog eonlog
COPY events events
COPY games games
COPY projections projections
COPY referee referee
COPY service service
COPY workers workers
# The web table's folder holds a symlink to the npm package's modules.
COPY clients/js/src clients/js/src
RUN python -m venv /opt/eonlog \
    && /opt/eonlog/bin/pip install --no-cache-dir --constraint constraints.txt '.[s3,tracing]'

FROM python:3.11-slim-bookworm
# Redis is here for a container that runs alone, without EONLOG_REDIS.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends redis-server tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/eonlog --shell /usr/sbin/nologin eonlog \
    && install --directory --owner eonlog --group eonlog --mode 0700 /var/lib/eonlog /var/backups/eonlog
COPY --from=build /opt/eonlog /opt/eonlog
ENV PATH=/opt/eonlog/bin:$PATH EONLOG_DATA=/var/lib/eonlog EONLOG_HOST=0.0.0.0
USER 10001:10001
WORKDIR /var/lib/eonlog
VOLUME /var/lib/eonlog
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--", "eonlog"]
CMD ["serve"]
