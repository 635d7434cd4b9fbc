global:
  # A lab's variant lasts about ten seconds. In production, 15 s will do.
  scrape_interval: 2s
  evaluation_interval: 5s

rule_files: [alerts.yml]

scrape_configs:
  # Control lists every replica on the roster, with a `service` label. While it is away, Prometheus
  # keeps the last list.
  - job_name: doorbuster
    http_sd_configs:
      - url: http://control:8082/internal/scrape-targets
        refresh_interval: 5s
