# Prometheus and Grafana for this namespace alone. Leave it out if the cluster has its own.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [prometheus.yaml, grafana.yaml, ../../infra/prometheus, ../../infra/grafana]
components: [../hardened]
