# KEDA sets the replicas of those that give none. knowtree-pod.yaml and worker-pod.yaml add what they share.
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker-parse, labels: { app: worker } }
spec:
  selector: { matchLabels: { app: worker, queue: parse } }
  template:
    metadata: { labels: { app: worker, queue: parse } }
    spec:
      containers:
        - name: main
          args: [worker, parse, --processes, "2", --host, 0.0.0.0, --metrics-port, "9470"]
          resources: { requests: { cpu: "2", memory: 1Gi }, limits: { memory: 4Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker-extract, labels: { app: worker } }
spec:
  selector: { matchLabels: { app: worker, queue: extract } }
  template:
    metadata: { labels: { app: worker, queue: extract } }
    spec:
      containers:
        - name: main
          args: [worker, extract, --host, 0.0.0.0, --metrics-port, "9470"]
          resources: { requests: { cpu: "500m", memory: 512Mi }, limits: { memory: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker-embed, labels: { app: worker } }
spec:
  selector: { matchLabels: { app: worker, queue: embed } }
  template:
    metadata: { labels: { app: worker, queue: embed } }
    spec:
      containers:
        - name: main
          args: [worker, embed, --processes, "2", --host, 0.0.0.0, --metrics-port, "9470"]
          resources: { requests: { cpu: "2", memory: 3Gi }, limits: { memory: 4Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker-refd, labels: { app: worker } }
spec:
  selector: { matchLabels: { app: worker, queue: refd } }
  template:
    metadata: { labels: { app: worker, queue: refd } }
    spec:
      containers:
        - name: main
          args: [worker, refd, --processes, "2", --host, 0.0.0.0, --metrics-port, "9470"]
          resources: { requests: { cpu: "1", memory: 1Gi }, limits: { memory: 4Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker-judge, labels: { app: worker } }
spec:
  selector: { matchLabels: { app: worker, queue: judge } }
  template:
    metadata: { labels: { app: worker, queue: judge } }
    spec:
      containers:
        - name: main
          args: [worker, judge, --host, 0.0.0.0, --metrics-port, "9470"]
          resources: { requests: { cpu: "500m", memory: 512Mi }, limits: { memory: 1Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker-merge, labels: { app: worker } }
spec:
  selector: { matchLabels: { app: worker, queue: merge } }
  template:
    metadata: { labels: { app: worker, queue: merge } }
    spec:
      containers:
        - name: main
          args: [worker, merge, --processes, "2", --host, 0.0.0.0, --metrics-port, "9470"]
          resources: { requests: { cpu: "1", memory: 512Mi }, limits: { memory: 2Gi } }
---
# It frees the jobs of dead workers, even when no other worker is left.
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker-sweep, labels: { app: worker } }
spec:
  replicas: 1
  selector: { matchLabels: { app: worker, queue: sweep } }
  template:
    metadata: { labels: { app: worker, queue: sweep } }
    spec:
      containers:
        - name: main
          args: [worker, sweep, --host, 0.0.0.0, --metrics-port, "9470"]
          resources: { requests: { cpu: "100m", memory: 256Mi }, limits: { memory: 512Mi } }
---
# It is always up, so that a small upload waits neither for a backlog nor for a worker to start.
apiVersion: apps/v1
kind: Deployment
metadata: { name: worker-express, labels: { app: worker } }
spec:
  replicas: 1
  selector: { matchLabels: { app: worker, queue: express } }
  template:
    metadata: { labels: { app: worker, queue: express } }
    spec:
      containers:
        - name: main
          args: [worker, parse, extract, embed, refd, judge, merge, --express, --processes, "1", --host, 0.0.0.0, --metrics-port, "9470"]
          resources: { requests: { cpu: "1", memory: 2Gi }, limits: { memory: 6Gi } }
---
apiVersion: v1
kind: Service
metadata: { name: worker-pods }
spec:
  clusterIP: None
  selector: { app: worker }
  ports: [{ name: metrics, port: 9470 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: workers }
spec:
  maxUnavailable: 25%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: { app: worker } }
