apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, migrate.yaml, api.yaml, workers.yaml, pool.yaml, scaling.yaml, network.yaml]
components: [../hardened]

# A change to one of these restarts the pods that read it, and no others: a new canary share leaves the GPUs alone.
configMapGenerator:
  - name: settings
    literals:
      - KNOWTREE_MODEL_URL=http://pool:8000/v1
      - KNOWTREE_MODEL=base
      - KNOWTREE_MODEL_CONCURRENCY=32
      - KNOWTREE_MODEL_TIMEOUT=600
  - name: pool
    literals:
      - BASE_MODEL=google/gemma-3-27b-it
      - KNOWTREE_ADAPTERS=

patches:
  - { path: knowtree-pod.yaml, target: { kind: Deployment|Job, labelSelector: "app in (api, worker, migrate)" } }
  - { path: worker-pod.yaml, target: { kind: Deployment, labelSelector: app=worker } }
  - { path: scaler.yaml, target: { kind: ScaledObject, labelSelector: app=worker } }
