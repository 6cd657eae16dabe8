# One base model and every adapter in KNOWTREE_ADAPTERS, on one GPU of 80 GB.
apiVersion: apps/v1
kind: Deployment
metadata: { name: pool, labels: { app: pool } }
spec:
  progressDeadlineSeconds: 3600
  strategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } # there may be no spare GPU, and jobs can wait
  selector: { matchLabels: { app: pool } }
  template:
    metadata: { labels: { app: pool } }
    spec:
      terminationGracePeriodSeconds: 660
      securityContext: { runAsUser: 2000, runAsGroup: 2000, fsGroup: 2000 } # the image's user vllm
      tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
      initContainers:
        - name: adapters
          image: knowtree:0.1.0
          args: [adapter, pull, /adapters]
          envFrom:
            - configMapRef: { name: pool }
            - secretRef: { name: knowtree }
          resources: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 8Gi } }
          securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: [ALL] } }
          volumeMounts: [{ name: adapters, mountPath: /adapters }]
      containers:
        - name: main
          image: vllm/vllm-openai:v0.36.0
          command: [vllm]
          args:
            - serve
            - $(BASE_MODEL)
            - --config
            - /adapters/vllm.yaml
            - --host=0.0.0.0
            - --max-num-seqs=64
            # Past it the pool answers 503, which costs a job no attempt. A call that timed out in a queue would.
            - --max-num-queued-reqs=128
            - --shutdown-timeout=600
          envFrom: [{ configMapRef: { name: pool } }]
          env:
            - { name: HOME, value: /tmp }
            - { name: VLLM_NO_USAGE_STATS, value: "1" }
            - { name: HF_HUB_DISABLE_TELEMETRY, value: "1" }
            - { name: VLLM_API_KEY, valueFrom: { secretKeyRef: { name: knowtree, key: KNOWTREE_MODEL_KEY } } }
            - { name: HF_TOKEN, valueFrom: { secretKeyRef: { name: hub, key: token, optional: true } } }
          ports: [{ name: http, containerPort: 8000 }]
          resources:
            requests: { cpu: "4", memory: 32Gi, ephemeral-storage: 80Gi } # the base model is fetched into /tmp
            limits: { memory: 96Gi, nvidia.com/gpu: 1 }
          startupProbe: { httpGet: { path: /health, port: http }, periodSeconds: 10, timeoutSeconds: 5, failureThreshold: 270 }
          livenessProbe: { httpGet: { path: /health, port: http }, periodSeconds: 30, timeoutSeconds: 20 }
          readinessProbe: { httpGet: { path: /health, port: http }, periodSeconds: 10, timeoutSeconds: 10 }
          lifecycle: { preStop: { sleep: { seconds: 15 } } }
          volumeMounts:
            - { name: adapters, mountPath: /adapters, readOnly: true }
            - { name: memory, mountPath: /dev/shm }
      volumes:
        - { name: adapters, emptyDir: {} }
        - { name: memory, emptyDir: { medium: Memory, sizeLimit: 8Gi } }
---
apiVersion: v1
kind: Service
metadata: { name: pool }
spec:
  selector: { app: pool }
  ports: [{ name: http, port: 8000, targetPort: http }]
---
apiVersion: v1
kind: Service
metadata: { name: pool-pods }
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app: pool }
  ports: [{ name: http, port: 8000 }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: pool }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector: { matchLabels: { app: pool } }
