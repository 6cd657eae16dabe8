apiVersion: apps/v1
kind: StatefulSet
metadata: { name: postgres }
spec:
  serviceName: postgres
  selector: { matchLabels: { app: postgres } }
  template:
    metadata: { labels: { app: postgres } }
    spec:
      securityContext: { runAsUser: 999, runAsGroup: 999, fsGroup: 999, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: main
          image: postgres:17.6-bookworm
          args: [postgres, -c, max_connections=400]
          env:
            - { name: PGDATA, value: /var/lib/postgresql/data/knowtree }
            - { name: POSTGRES_USER, value: knowtree }
            - { name: POSTGRES_PASSWORD, valueFrom: { secretKeyRef: { name: services, key: postgres } } }
            - { name: MONITOR_PASSWORD, valueFrom: { secretKeyRef: { name: services, key: monitor } } }
          ports: [{ name: postgres, containerPort: 5432 }]
          resources: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 4Gi } }
          readinessProbe: { exec: { command: [pg_isready, -h, 127.0.0.1, -U, knowtree] }, timeoutSeconds: 5 }
          volumeMounts:
            - { name: data, mountPath: /var/lib/postgresql/data }
            - { name: socket, mountPath: /var/run/postgresql }
            - { name: memory, mountPath: /dev/shm }
            - { name: first-start, mountPath: /docker-entrypoint-initdb.d }
      volumes:
        - { name: socket, emptyDir: {} }
        - { name: memory, emptyDir: { medium: Memory, sizeLimit: 512Mi } }
        - { name: first-start, configMap: { name: postgres } }
  volumeClaimTemplates:
    - { metadata: { name: data }, spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 20Gi } } } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: redis }
spec:
  strategy: { type: Recreate }
  selector: { matchLabels: { app: redis } }
  template:
    metadata: { labels: { app: redis } }
    spec:
      securityContext: { runAsUser: 999, runAsGroup: 999 }
      containers:
        - name: main
          image: redis:8.2.1-bookworm
          args: [redis-server, --save, "", --requirepass, $(PASSWORD)]
          env: [{ name: PASSWORD, valueFrom: { secretKeyRef: { name: services, key: redis } } }]
          ports: [{ name: redis, containerPort: 6379 }]
          resources: { requests: { cpu: 100m, memory: 64Mi }, limits: { memory: 512Mi } }
          readinessProbe: { tcpSocket: { port: redis } }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: s3 }
spec:
  serviceName: s3
  selector: { matchLabels: { app: s3 } }
  template:
    metadata: { labels: { app: s3 } }
    spec:
      securityContext: { runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000, fsGroupChangePolicy: OnRootMismatch }
      containers:
        - name: main
          image: chrislusf/seaweedfs:4.18
          command: [weed]
          # Its other ports take no key, and so stay on the pod's own loopback.
          args: [server, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -master.telemetry=false, -master.volumeSizeLimitMB=1024, -volume.max=200, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0]
          env:
            - { name: AWS_ACCESS_KEY_ID, valueFrom: { secretKeyRef: { name: knowtree, key: AWS_ACCESS_KEY_ID } } }
            - { name: AWS_SECRET_ACCESS_KEY, valueFrom: { secretKeyRef: { name: knowtree, key: AWS_SECRET_ACCESS_KEY } } }
          ports: [{ name: s3, containerPort: 8333 }]
          resources: { requests: { cpu: 200m, memory: 512Mi }, limits: { memory: 2Gi } }
          readinessProbe: { httpGet: { path: /healthz, port: s3 }, timeoutSeconds: 5 }
          volumeMounts: [{ name: data, mountPath: /data }]
  volumeClaimTemplates:
    - { metadata: { name: data }, spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 50Gi } } } }
---
apiVersion: v1
kind: Service
metadata: { name: postgres }
spec: { selector: { app: postgres }, ports: [{ port: 5432 }] }
---
apiVersion: v1
kind: Service
metadata: { name: redis }
spec: { selector: { app: redis }, ports: [{ port: 6379 }] }
---
apiVersion: v1
kind: Service
metadata: { name: s3 }
spec: { selector: { app: s3 }, ports: [{ port: 8333 }] }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: services }
spec:
  podSelector: { matchExpressions: [{ key: app, operator: In, values: [postgres, redis, s3] }] }
  ingress:
    - from: [{ podSelector: { matchExpressions: [{ key: app, operator: In, values: [api, worker, migrate] }] } }]
      ports: [{ port: 5432 }, { port: 6379 }, { port: 8333 }]
    - from:
        - podSelector: { matchLabels: { app: grafana } }
        - namespaceSelector: { matchLabels: { kubernetes.io/metadata.name: keda } }
      ports: [{ port: 5432 }]
