# docs/deploy.md lists the variables. One that is given no value here is passed on only if it is set.

x-build: &build
  context: .
  dockerfile: deploy/Dockerfile
  args:
    BUILD_IMAGE:
    RUN_IMAGE:

x-common: &common
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

x-probe: &probe
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 60s

x-trainer: &trainer
  <<: *common
  build:
    <<: *build
    target: trainer
  read_only: true
  volumes:
    - runs:/data
  # Time to store the last games, or a checkpoint.
  stop_grace_period: 60s
  healthcheck:
    <<: *probe
    # The image has no HTTP client but bash.
    test:
      - CMD
      - bash
      - -c
      - >-
        exec 3<>/dev/tcp/127.0.0.1/9465 && printf 'GET /metrics HTTP/1.0\r\n\r\n' >&3
        && grep -qx 'tianyuan_run_store_up 1' <&3

services:
  service:
    <<: *common
    build:
      <<: *build
      target: service
    read_only: true
    environment:
      TIANYUAN_DB: postgres://tianyuan:${POSTGRES_PASSWORD:-tianyuan}@postgres/tianyuan
      TIANYUAN_ENGINE: http://engine:50052
      TIANYUAN_API_KEYS:
      TIANYUAN_VISITORS:
      TIANYUAN_ALLOW_HOST:
      TIANYUAN_LOG_JSON: "true"
    ports:
      - "127.0.0.1:${SERVICE_PORT:-50051}:50051"
    # It waits for the database by itself, and answers questions about the rules meanwhile.
    depends_on: [postgres, engine]
    # Longer than the drain.
    stop_grace_period: 15s
    healthcheck:
      <<: *probe
      test: [CMD, tianyuan, health, --service, tianyuan.v1.GameService]

  postgres:
    <<: *common
    image: ${POSTGRES_IMAGE:-postgres:17-bookworm}
    user: postgres
    # It would wait for its clients after SIGTERM.
    stop_signal: SIGINT
    environment:
      POSTGRES_USER: tianyuan
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-tianyuan}
    volumes:
      - games:/var/lib/postgresql/data
    healthcheck:
      <<: *probe
      # By TCP, since the server that sets up a new database listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, tianyuan]

  engine:
    <<: *common
    build:
      <<: *build
      target: engine
    read_only: true
    # Longer than the drain.
    stop_grace_period: 15s
    environment:
      TIANYUAN_MODEL:
      TIANYUAN_LOG_JSON: "true"
    volumes:
      - runs:/data:ro
    healthcheck:
      <<: *probe
      test: [CMD, tianyuan, health, "127.0.0.1:50052"]

  learner:
    <<: *trainer
    command: [learner]
    environment:
      TIANYUAN_RUN: /data/${RUN_NAME:-9x9}
      TIANYUAN_SET:
      TIANYUAN_THREADS: ${LEARNER_THREADS:-1}
      TIANYUAN_LOG_JSON: "true"

  worker:
    <<: *trainer
    command: [worker]
    environment:
      TIANYUAN_RUN: /data/${RUN_NAME:-9x9}
      TIANYUAN_THREADS: ${WORKER_THREADS:-1}
      TIANYUAN_LOG_JSON: "true"
    # When the cores run out, the service comes first.
    cpu_shares: 128

  prometheus:
    <<: *common
    image: ${PROMETHEUS_IMAGE:-prom/prometheus:v3.5.0}
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    ports:
      - "127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *common
    image: ${GRAFANA_IMAGE:-grafana/grafana:12.1.0}
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-admin}
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/service.json
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    ports:
      - "127.0.0.1:${GRAFANA_PORT:-3000}:3000"
    depends_on: [prometheus]
    healthcheck:
      <<: *probe
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  games:
  runs:
  prometheus:
  grafana:
