# Laid over every worker.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      # On SIGTERM it takes no more jobs, and finishes those in hand. KNOWTREE_JOB_TIMEOUT is 900.
      terminationGracePeriodSeconds: 960
      containers:
        - name: main
          ports: [{ name: metrics, containerPort: 9470 }]
          startupProbe: { httpGet: { path: /metrics, port: metrics }, periodSeconds: 2, timeoutSeconds: 2, failureThreshold: 60 }
          livenessProbe: { httpGet: { path: /metrics, port: metrics }, periodSeconds: 30, timeoutSeconds: 20 }
