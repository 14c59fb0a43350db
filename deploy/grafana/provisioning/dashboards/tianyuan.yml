apiVersion: 1

providers:
  - name: Tianyuan
    type: file
    options:
      path: /etc/grafana/dashboards
