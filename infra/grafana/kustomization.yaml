apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - { name: grafana-settings, envs: [settings.env] }
  - { name: grafana-provisioning, files: [datasources.yml, dashboards.yml] }
  - { name: grafana-dashboards, files: [dashboards/cost.json, dashboards/flow.json, dashboards/quality.json] }
