apiVersion: 1
providers:
  - { name: pawl, type: file, options: { path: /etc/grafana/dashboards } }
