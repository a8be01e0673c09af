# Drydock with its own PostgreSQL and Redis. See docs/deployment.md.
name: drydock

x-drydock: &drydock
  image: drydock
  pull_policy: never
  restart: unless-stopped
  # Any other setting goes into this file too.
  env_file: .env
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  logging: &logging
    driver: local

x-settings: &settings
  DRYDOCK_DATABASE_URL: postgresql://drydock:${POSTGRES_PASSWORD}@postgres/drydock
  DRYDOCK_REDIS_URL: redis://redis
  DRYDOCK_ENCRYPTION_KEY: ${DRYDOCK_ENCRYPTION_KEY:?put it in infra/.env}
  DRYDOCK_ADMIN_TOKEN: ${DRYDOCK_ADMIN_TOKEN:?put it in infra/.env}
  DRYDOCK_PORT: 7420
  DRYDOCK_WORKER_PORT: 7420

x-health: &health
  interval: 10s
  timeout: 10s

services:
  orchestrator:
    <<: *drydock
    build: { context: .., dockerfile: infra/Dockerfile }
    command: orchestrator
    environment: *settings
    # Only this machine can reach it. Others come through the proxy, with TLS.
    ports: ["127.0.0.1:${DRYDOCK_PORT:-7420}:7420"]
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7420/livez').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      start_period: 1m

  worker:
    <<: *drydock
    command: worker
    environment: *settings
    group_add: ["${DOCKER_GID:?put the group of /var/run/docker.sock in infra/.env}"]
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
      # Without a name, so that each replica has its own. Compose hands it on when it replaces the container.
      - /var/lib/drydock
    # A minute more than DRYDOCK_DRAIN_MINUTES.
    stop_grace_period: 11m
    healthcheck:
      <<: *health
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7420/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      # The first start builds the sandbox image.
      start_period: 30m

  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    shm_size: 256m
    environment:
      POSTGRES_USER: drydock
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put it in infra/.env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    logging: *logging
    healthcheck:
      # Over TCP, which is closed while the first start sets the database up.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=drydock]
      interval: 3s
      start_period: 1m

  redis:
    image: redis:8
    restart: unless-stopped
    # It holds only tickets, which are sent again if they are lost. So it needs no disk.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    logging: *logging
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s

  proxy:
    profiles: [tls]
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${DRYDOCK_PUBLIC_URL:-}", --to, "orchestrator:7420"]
    ports: ["80:80", "443:443"]
    volumes: ["certificates:/data"]
    logging: *logging

volumes:
  postgres:
  certificates:
