apiVersion: apps/v1
kind: StatefulSet
metadata: { name: prometheus }
spec:
  serviceName: prometheus
  selector: { matchLabels: { app: prometheus } }
  template:
    metadata: { labels: { app: prometheus } }
    spec:
      securityContext: { runAsUser: 65534, runAsGroup: 65534, fsGroup: 65534 }
      containers:
        - name: main
          image: prom/prometheus:v3.5.0
          args: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus, --storage.tsdb.retention.size=15GB]
          ports: [{ name: http, containerPort: 9090 }]
          resources: { requests: { cpu: 200m, memory: 512Mi }, limits: { memory: 4Gi } }
          readinessProbe: { httpGet: { path: /-/ready, port: http }, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /-/healthy, port: http }, periodSeconds: 30, timeoutSeconds: 20 }
          volumeMounts:
            - { name: config, mountPath: /etc/prometheus }
            - { name: data, mountPath: /prometheus }
      volumes: [{ name: config, configMap: { name: prometheus } }]
  volumeClaimTemplates:
    - { metadata: { name: data }, spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 20Gi } } } }
---
apiVersion: v1
kind: Service
metadata: { name: prometheus }
spec:
  selector: { app: prometheus }
  ports: [{ name: http, port: 9090 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: scraping }
spec:
  podSelector: { matchExpressions: [{ key: app, operator: In, values: [api, worker, pool] }] }
  ingress:
    - from: [{ podSelector: { matchLabels: { app: prometheus } } }]
      ports: [{ port: 8470 }, { port: 9470 }, { port: 8000 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: prometheus }
spec:
  podSelector: { matchLabels: { app: prometheus } }
  ingress:
    - from: [{ podSelector: { matchLabels: { app: grafana } } }]
      ports: [{ port: 9090 }]
