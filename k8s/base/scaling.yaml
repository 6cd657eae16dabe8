# Each trigger reads the view `demand`: the jobs that are running or could be, within their tenants' caps.
# Its target is the jobs that one replica runs at once. Redis's lists hold one message at most, and say nothing.
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: { name: monitor }
spec:
  secretTargetRef: [{ parameter: connection, name: monitor, key: url }]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: worker-parse, labels: { app: worker } }
spec:
  scaleTargetRef: { name: worker-parse }
  maxReplicaCount: 8
  triggers:
    - type: postgresql
      authenticationRef: { name: monitor }
      metadata:
        query: SELECT coalesce(sum(jobs), 0)::float FROM demand WHERE queue = 'parse'
        targetQueryValue: "2"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: worker-extract, labels: { app: worker } }
spec:
  scaleTargetRef: { name: worker-extract }
  maxReplicaCount: 8
  triggers:
    - type: postgresql
      authenticationRef: { name: monitor }
      metadata:
        query: SELECT coalesce(sum(jobs), 0)::float FROM demand WHERE queue = 'extract'
        targetQueryValue: "32"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: worker-embed, labels: { app: worker } }
spec:
  scaleTargetRef: { name: worker-embed }
  maxReplicaCount: 16
  triggers:
    - type: postgresql
      authenticationRef: { name: monitor }
      metadata:
        query: SELECT coalesce(sum(jobs), 0)::float FROM demand WHERE queue = 'embed'
        targetQueryValue: "2"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: worker-refd, labels: { app: worker } }
spec:
  scaleTargetRef: { name: worker-refd }
  maxReplicaCount: 8
  triggers:
    - type: postgresql
      authenticationRef: { name: monitor }
      metadata:
        query: SELECT coalesce(sum(jobs), 0)::float FROM demand WHERE queue = 'refd'
        targetQueryValue: "2"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: worker-judge, labels: { app: worker } }
spec:
  scaleTargetRef: { name: worker-judge }
  maxReplicaCount: 8
  triggers:
    - type: postgresql
      authenticationRef: { name: monitor }
      metadata:
        query: SELECT coalesce(sum(jobs), 0)::float FROM demand WHERE queue = 'judge'
        targetQueryValue: "32"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: worker-merge, labels: { app: worker } }
spec:
  scaleTargetRef: { name: worker-merge }
  maxReplicaCount: 8
  triggers:
    - type: postgresql
      authenticationRef: { name: monitor }
      metadata:
        query: SELECT coalesce(sum(jobs), 0)::float FROM demand WHERE queue = 'merge'
        targetQueryValue: "2"
---
# vLLM's own metrics vanish with its last replica, and so could not wake it.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: pool, labels: { app: pool } }
spec:
  scaleTargetRef: { name: pool }
  minReplicaCount: 0
  maxReplicaCount: 4
  pollingInterval: 15
  cooldownPeriod: 1800 # a replica takes many minutes to come back
  fallback: { failureThreshold: 4, replicas: 1, behavior: currentReplicasIfHigher }
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp: # only for a backlog that lasts
          stabilizationWindowSeconds: 180
          policies: [{ type: Percent, value: 100, periodSeconds: 300 }]
        scaleDown:
          stabilizationWindowSeconds: 900
          policies: [{ type: Percent, value: 20, periodSeconds: 300 }]
  triggers:
    - type: postgresql
      authenticationRef: { name: monitor }
      metadata:
        query: SELECT coalesce(sum(jobs), 0)::float FROM demand WHERE queue IN ('extract', 'judge', 'answer')
        targetQueryValue: "64"
