global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  # A service's name resolves to each of its replicas.
  - job_name: pawl
    dns_sd_configs:
      - names: [gateway, reducer, model, tool, timer, inbox]
        type: A
        port: 7420
        refresh_interval: 10s
    relabel_configs:
      - { source_labels: [__meta_dns_name], target_label: component }
  - job_name: collector
    static_configs:
      - targets: ['collector:8889']
