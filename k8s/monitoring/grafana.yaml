# All that it shows is provisioned, so it keeps nothing. Reach it with `kubectl port-forward`.
apiVersion: apps/v1
kind: Deployment
metadata: { name: grafana }
spec:
  selector: { matchLabels: { app: grafana } }
  template:
    metadata: { labels: { app: grafana } }
    spec:
      securityContext: { runAsUser: 472, runAsGroup: 472, fsGroup: 472 }
      containers:
        - name: main
          image: grafana/grafana:12.1.1
          envFrom:
            - configMapRef: { name: grafana-settings }
            - secretRef: { name: grafana }
          ports: [{ name: http, containerPort: 3000 }]
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
          readinessProbe: { httpGet: { path: /api/health, port: http }, timeoutSeconds: 5 }
          livenessProbe: { httpGet: { path: /api/health, port: http }, initialDelaySeconds: 120, periodSeconds: 30, timeoutSeconds: 20 }
          volumeMounts:
            - { name: provisioning, mountPath: /etc/grafana/provisioning/datasources/knowtree.yml, subPath: datasources.yml }
            - { name: provisioning, mountPath: /etc/grafana/provisioning/dashboards/knowtree.yml, subPath: dashboards.yml }
            - { name: dashboards, mountPath: /etc/grafana/dashboards }
            - { name: data, mountPath: /var/lib/grafana }
      volumes:
        - { name: provisioning, configMap: { name: grafana-provisioning } }
        - { name: dashboards, configMap: { name: grafana-dashboards } }
        - { name: data, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: grafana }
spec:
  selector: { app: grafana }
  ports: [{ name: http, port: 3000 }]
