# Nothing comes in, and nothing leaves the namespace but DNS. Each other policy opens one way.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: closed }
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  egress:
    - to: [{ podSelector: {} }]
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: pool }
spec:
  podSelector: { matchLabels: { app: pool } }
  policyTypes: [Ingress, Egress]
  ingress: # vLLM leaves some of its routes open, even with a key
    - from: [{ podSelector: { matchExpressions: [{ key: app, operator: In, values: [api, worker] }] } }]
      ports: [{ port: 8000 }]
  egress: # for the base model
    - to: [{ ipBlock: { cidr: 0.0.0.0/0, except: [169.254.0.0/16] } }]
      ports: [{ port: 443 }]
