#!/bin/sh
# Print the trial's secrets, with new random passwords. Run it once: sh secrets.sh | kubectl create -f -
set -eu
random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }
database=$(random) monitor=$(random) redis=$(random) s3=$(random)
cat <<END
apiVersion: v1
kind: Secret
metadata: { name: knowtree, namespace: knowtree }
stringData:
  KNOWTREE_DATABASE_URL: postgresql://knowtree:$database@postgres:5432/knowtree
  KNOWTREE_REDIS_URL: redis://:$redis@redis:6379/0
  KNOWTREE_S3_URL: http://s3:8333/knowtree
  AWS_ACCESS_KEY_ID: knowtree
  AWS_SECRET_ACCESS_KEY: "$s3"
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"
---
apiVersion: v1
kind: Secret
metadata: { name: services, namespace: knowtree }
stringData: { postgres: "$database", monitor: "$monitor", redis: "$redis" }
---
apiVersion: v1
kind: Secret
metadata: { name: monitor, namespace: knowtree }
stringData:
  url: postgresql://knowtree_monitor:$monitor@postgres.knowtree.svc:5432/knowtree?sslmode=disable
---
apiVersion: v1
kind: Secret
metadata: { name: grafana, namespace: knowtree }
stringData:
  GF_SECURITY_ADMIN_PASSWORD: "$(random)"
  DATABASE_ADDRESS: postgres:5432
  DATABASE_NAME: knowtree
  DATABASE_PASSWORD: "$monitor"
  DATABASE_SSLMODE: disable
END
