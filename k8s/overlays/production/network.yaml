# Give the ingress controller's namespace the label knowtree/ingress=true.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: ingress }
spec:
  podSelector: { matchLabels: { app: api } }
  ingress:
    - from: [{ namespaceSelector: { matchLabels: { knowtree/ingress: "true" } } }]
      ports: [{ port: 8470 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: services }
spec:
  podSelector: { matchExpressions: [{ key: app, operator: In, values: [api, worker, migrate, grafana] }] }
  policyTypes: [Egress]
  egress:
    - to: [{ ipBlock: { cidr: 10.0.0.0/8 } }] # where PostgreSQL and Redis are
      ports: [{ port: 5432 }, { port: 6379 }]
    - to: [{ ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16] } }] # S3. Narrow it to yours
      ports: [{ port: 443 }]
