# /metrics, /healthz and /readyz stay off it. The controller must take bodies of 100 MB, and not buffer event streams.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: { name: knowtree }
spec:
  tls: [{ hosts: [knowtree.example.com], secretName: tls }]
  rules:
    - host: knowtree.example.com
      http:
        paths:
          - { path: /, pathType: Exact, backend: { service: { name: api, port: { name: http } } } }
          - { path: /static, pathType: Prefix, backend: { service: { name: api, port: { name: http } } } }
          - { path: /v1, pathType: Prefix, backend: { service: { name: api, port: { name: http } } } }
          - { path: /openapi.json, pathType: Exact, backend: { service: { name: api, port: { name: http } } } }
