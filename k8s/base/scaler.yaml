# Laid over every worker's ScaledObject.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: { name: any }
spec:
  minReplicaCount: 0
  pollingInterval: 10
  cooldownPeriod: 600
  fallback: { failureThreshold: 4, replicas: 1, behavior: currentReplicasIfHigher }
  advanced:
    horizontalPodAutoscalerConfig:
      behavior:
        scaleUp: # by steps, so that a burst that is soon over starts few
          stabilizationWindowSeconds: 15
          policies: [{ type: Percent, value: 100, periodSeconds: 30 }]
        scaleDown:
          stabilizationWindowSeconds: 300
          policies: [{ type: Percent, value: 25, periodSeconds: 60 }]
