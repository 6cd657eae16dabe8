# The secrets that this overlay refers to, besides the ingress's certificate `tls`. Make them with your own tools, and commit none.
apiVersion: v1
kind: Secret
metadata: { name: knowtree, namespace: knowtree }
stringData:
  KNOWTREE_DATABASE_URL: postgresql://knowtree:PASSWORD@HOST:5432/knowtree?sslmode=require
  KNOWTREE_REDIS_URL: redis://:PASSWORD@HOST:6379/0
  KNOWTREE_S3_URL: s3://BUCKET
  KNOWTREE_MODEL_KEY: ANY-LONG-RANDOM-WORD
  AWS_ACCESS_KEY_ID: KEY
  AWS_SECRET_ACCESS_KEY: SECRET
  AWS_DEFAULT_REGION: REGION
  AWS_EC2_METADATA_DISABLED: "true"
---
apiVersion: v1
kind: Secret
metadata: { name: monitor, namespace: knowtree }
stringData:
  url: postgresql://knowtree_monitor:PASSWORD@HOST:5432/knowtree?sslmode=require
---
apiVersion: v1
kind: Secret
metadata: { name: grafana, namespace: knowtree }
stringData:
  GF_SECURITY_ADMIN_PASSWORD: PASSWORD
  DATABASE_ADDRESS: HOST:5432
  DATABASE_NAME: knowtree
  DATABASE_PASSWORD: PASSWORD
  DATABASE_SSLMODE: require
---
# Only for a base model whose licence must be accepted first, as Gemma's must.
apiVersion: v1
kind: Secret
metadata: { name: hub, namespace: knowtree }
stringData: { token: TOKEN }
