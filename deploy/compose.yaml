# The whole mesh on one machine, with its telemetry: see docs/deploy.md.
name: pawl

x-environment: &environment
  PAWL_CONFIG: /etc/pawl/pawl.yaml
  PAWL_NATS_URL: nats://nats:4222
  PAWL_REDIS_URL: redis://redis:6379
  OTEL_EXPORTER_OTLP_ENDPOINT: http://collector:4318

x-image: &image
  image: pawl:local
  pull_policy: never
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

x-service: &service
  <<: *image
  environment: *environment
  volumes:
    - &config ./pawl.yaml:/etc/pawl/pawl.yaml:ro
    - &project ${PAWL_PROJECT:-../examples/refund}:/project:ro
  tmpfs: [/tmp]
  init: true
  restart: unless-stopped
  # Longer than the 25 seconds that a service gives its work.
  stop_grace_period: 35s
  # These also make the services stop before the servers do.
  depends_on:
    nats: { condition: service_started }
    redis: { condition: service_started }
    token: { condition: service_completed_successfully }
  healthcheck:
    test:
      - CMD
      - node
      - -e
      - 'fetch(`http://127.0.0.1:$${process.env.PAWL_PORT}/readyz`).then(({ ok }) => process.exit(Number(!ok)))'
    interval: 10s
    start_period: 30s

services:
  # Builds the image, and makes the admin's token if there is none yet.
  token:
    <<: *image
    pull_policy: build
    build: { context: .., dockerfile: deploy/Dockerfile }
    entrypoint: [sh, -c]
    command:
      - test -s ADMIN_TOKEN || (umask 077 && node -p 'crypto.randomUUID()' > ADMIN_TOKEN)
    volumes: [token:/data]

  gateway:
    <<: *service
    command: [serve, gateway]
    environment:
      <<: *environment
      PAWL_SECRETS_DIR: /data
    volumes: [*config, *project, 'token:/data:ro']
    ports: ['127.0.0.1:7420:7420']
  reducer:
    <<: *service
    command: [serve, reducer]
  model:
    <<: *service
    command: [serve, model]
    environment:
      <<: *environment
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      GEMINI_API_KEY: ${GEMINI_API_KEY:-}
  tool:
    <<: *service
    # A tool's attempt may take 300 seconds.
    command: [serve, tool, --grace, '310']
    stop_grace_period: 320s
  timer:
    <<: *service
    command: [serve, timer]
  inbox:
    <<: *service
    command: [serve, inbox]

  # Neither server has a password, so neither has a port on the host.
  nats:
    image: nats:2.15.1-alpine
    command: [nats-server, --config, /etc/nats/single.conf]
    volumes: ['./nats/single.conf:/etc/nats/single.conf:ro', 'nats:/data']
    restart: unless-stopped
  redis:
    image: redis:7.2-alpine
    command: [redis-server, --save, '', --maxmemory-policy, noeviction]
    restart: unless-stopped

  collector:
    image: otel/opentelemetry-collector:0.135.0
    volumes: ['./collector.yaml:/etc/otelcol/config.yaml:ro']
    restart: unless-stopped
  jaeger:
    image: jaegertracing/all-in-one:1.71.0
    environment:
      MEMORY_MAX_TRACES: '20000'
    ports: ['127.0.0.1:16686:16686']
    restart: unless-stopped
  prometheus:
    image: prom/prometheus:v3.5.0
    volumes: ['./prometheus:/etc/prometheus:ro', 'prometheus:/prometheus']
    ports: ['127.0.0.1:9090:9090']
    restart: unless-stopped
  grafana:
    image: grafana/grafana:12.0.2
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: 'true'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/pawl.json
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/pawl.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/pawl.yaml:ro
      - ./grafana/pawl.json:/etc/grafana/dashboards/pawl.json:ro
    ports: ['127.0.0.1:3000:3000']
    restart: unless-stopped

volumes:
  token:
  nats:
  prometheus:
