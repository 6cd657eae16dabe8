# PostgreSQL, Redis and S3 are yours, outside the namespace. Set the image, the host in ingress.yaml, and the
# addresses in network.yaml. docs/operations.md says how to roll an adapter out, and docs/capacity.md what to raise.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: knowtree
resources: [../../base, ../../monitoring, ingress.yaml, network.yaml]

images:
  - { name: knowtree, newTag: 0.1.0 }

replicas:
  - { name: api, count: 3 }
  - { name: worker-express, count: 2 }

configMapGenerator:
  - name: pool
    behavior: merge
    literals:
      - KNOWTREE_ADAPTERS=
  - name: settings
    behavior: merge
    literals:
      - KNOWTREE_EXTRACT_MODEL=base
      - KNOWTREE_JUDGE_MODEL=base
      - KNOWTREE_EXTRACT_CANARY=
      - KNOWTREE_JUDGE_CANARY=
      - KNOWTREE_CANARY_PERCENT=10
      - KNOWTREE_PRICES=

patches:
  - target: { kind: Deployment, name: pool }
    patch: |
      - { op: add, path: /spec/template/spec/nodeSelector, value: { nvidia.com/gpu.present: "true" } }
