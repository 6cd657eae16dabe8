apiVersion: batch/v1
kind: Job
metadata: { name: migrate, labels: { app: migrate } }
spec:
  backoffLimit: 10
  ttlSecondsAfterFinished: 60 # a job cannot be changed, so it must be gone before the next apply
  template:
    metadata: { labels: { app: migrate } }
    spec:
      restartPolicy: OnFailure
      containers:
        - name: main
          args: [migrate]
          resources: { requests: { cpu: 100m, memory: 256Mi }, limits: { memory: 1Gi } }
