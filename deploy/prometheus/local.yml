# For processes on this machine, at their default ports. Leave out the jobs that you do not run.
global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files: [recording.yml, alerts.yml]

scrape_configs:
  - job_name: tianyuan-service
    static_configs:
      - targets: ["127.0.0.1:9464"]
  - job_name: tianyuan-engine
    static_configs:
      - targets: ["127.0.0.1:9466"]
  # `learner`, or the one-process `train`.
  - job_name: tianyuan-learner
    static_configs:
      - targets: ["127.0.0.1:9465"]
  # Give each worker a `--metrics` address of its own, and list it here.
  - job_name: tianyuan-worker
    static_configs:
      - targets: []
