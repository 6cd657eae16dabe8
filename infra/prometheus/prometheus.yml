# Each name has an address for every process: a headless service in Kubernetes, and an alias in Compose.
# To be told of alerts, add your Alertmanager under `alerting`.
global: { scrape_interval: 15s, evaluation_interval: 15s }
rule_files: [rules.yml, alerts.yml]
scrape_configs:
  - { job_name: api, dns_sd_configs: [{ names: [api-pods], type: A, port: 8470, refresh_interval: 10s }] }
  - { job_name: workers, dns_sd_configs: [{ names: [worker-pods], type: A, port: 9470, refresh_interval: 10s }] }
  - { job_name: pool, dns_sd_configs: [{ names: [pool-pods], type: A, port: 8000, refresh_interval: 10s }] }
