apiVersion: 1
datasources:
  - { name: Prometheus, uid: prometheus, type: prometheus, access: proxy, url: "http://prometheus:9090", isDefault: true }
  - name: Usage
    uid: usage
    type: grafana-postgresql-datasource
    url: $DATABASE_ADDRESS
    user: knowtree_monitor
    jsonData: { database: $DATABASE_NAME, sslmode: $DATABASE_SSLMODE, postgresVersion: 1500, maxOpenConns: 4 }
    secureJsonData: { password: $DATABASE_PASSWORD }
