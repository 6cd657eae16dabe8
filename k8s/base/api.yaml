apiVersion: apps/v1
kind: Deployment
metadata: { name: api, labels: { app: api } }
spec:
  replicas: 1
  selector: { matchLabels: { app: api } }
  template:
    metadata: { labels: { app: api } }
    spec:
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - { maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway, labelSelector: { matchLabels: { app: api } } }
      containers:
        - name: main
          args: [serve, --host, 0.0.0.0]
          ports: [{ name: http, containerPort: 8470 }]
          # It holds the embedder, up to 1 GB of indexes, and the trees that were last read.
          resources: { requests: { cpu: "1", memory: 3Gi }, limits: { memory: 6Gi } }
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 300 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 30, timeoutSeconds: 20 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, periodSeconds: 10, timeoutSeconds: 10 }
          lifecycle: { preStop: { sleep: { seconds: 10 } } } # until the ingress has stopped sending to it
---
apiVersion: v1
kind: Service
metadata: { name: api }
spec:
  selector: { app: api }
  ports: [{ name: http, port: 8470, targetPort: http }]
---
# Prometheus finds pods by the addresses behind this name, and behind `worker-pods` and `pool-pods`.
apiVersion: v1
kind: Service
metadata: { name: api-pods }
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app: api }
  ports: [{ name: http, port: 8470 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: api }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: { app: api } }
