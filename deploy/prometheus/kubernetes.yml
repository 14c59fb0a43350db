# For a Prometheus inside the cluster, which must be allowed to list and watch pods.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [recording.yml, alerts.yml]

scrape_configs:
  - job_name: tianyuan
    kubernetes_sd_configs:
      - role: pod
        selectors:
          - role: pod
            label: app.kubernetes.io/name=tianyuan
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: metrics
        action: keep
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
        replacement: tianyuan-$1
        target_label: job
      - source_labels: [__meta_kubernetes_namespace]
        target_label: namespace
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance
