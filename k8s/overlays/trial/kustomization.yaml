# All in one namespace, with the built-in models and no GPU. Its services have one replica each, and no backups.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: knowtree
resources: [../../base, ../../monitoring, ../../../infra/postgres, services.yaml]
components: [../../hardened]

images:
  - { name: knowtree, newTag: 0.1.0 }

configMapGenerator:
  - { name: settings, behavior: replace, literals: [KNOWTREE_BUILTIN_CARDS=questions] }

patches:
  - target: { name: pool|pool-pods|worker-express }
    patch: |
      $patch: delete
      kind: Any
      metadata: { name: any }
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/maxReplicaCount, value: 2 }
  # The built-in extractor and judge compute, in one large process each.
  - target: { kind: ScaledObject, name: worker-(extract|judge) }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/targetQueryValue, value: "1" }
  - target: { kind: Deployment, name: worker-(extract|judge) }
    patch: |
      - { op: add, path: /spec/template/spec/containers/0/args/-, value: --processes=1 }
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: { requests: { cpu: "1", memory: 3Gi }, limits: { memory: 4Gi } }
