global:
  scrape_interval: 5s

scrape_configs:
  - job_name: service
    static_configs:
      - targets: ["service:9464"]
  - job_name: trainer
    static_configs:
      - targets: ["trainer:9465"]
