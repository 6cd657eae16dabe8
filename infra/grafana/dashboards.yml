apiVersion: 1
providers:
  - { name: knowtree, folder: Knowtree, type: file, options: { path: /etc/grafana/dashboards } }
