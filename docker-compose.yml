services:
  service:
    build:
      context: .
      dockerfile: deploy/Dockerfile
      target: service
    environment:
      TIANYUAN_LOG_JSON: "true"
    ports:
      - "127.0.0.1:50051:50051"
    # Longer than the drain.
    stop_grace_period: 15s
    restart: unless-stopped

  trainer:
    build:
      context: .
      dockerfile: deploy/Dockerfile
      target: trainer
    environment:
      TIANYUAN_LOG_JSON: "true"
    volumes:
      - runs:/runs
    restart: unless-stopped

  prometheus:
    image: prom/prometheus:v3.5.0
    volumes:
      - ./deploy/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - prometheus:/prometheus
    ports:
      - "127.0.0.1:9090:9090"
    restart: unless-stopped

volumes:
  runs:
  prometheus:
