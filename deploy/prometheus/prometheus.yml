# For docker-compose.yml. The rules and the dashboards rely on these job names.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [recording.yml, alerts.yml]

scrape_configs:
  - job_name: tianyuan-service
    static_configs:
      - targets: ["service:9464"]
  - job_name: tianyuan-engine
    static_configs:
      - targets: ["engine:9465"]
  - job_name: tianyuan-learner
    static_configs:
      - targets: ["learner:9465"]
  # The name has one address for each running worker.
  - job_name: tianyuan-worker
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 9465
        refresh_interval: 5s
