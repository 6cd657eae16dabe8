# Laid over every pod that runs Knowtree itself.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      shareProcessNamespace: true # so that the pod's first process reaps the parsers of a worker that died
      securityContext: { runAsUser: 10001, runAsGroup: 10001 }
      containers:
        - name: main
          image: knowtree:0.1.0
          envFrom:
            - configMapRef: { name: settings }
            - secretRef: { name: knowtree }
