global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  # Every API process gives the totals of the whole service, so combine several targets with max, never with sum.
  - job_name: eonlog
    static_configs:
      - targets: ["api:8000"]
