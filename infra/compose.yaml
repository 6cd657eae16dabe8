# The whole stack on one machine. docs/operations.md says how to start it, with or without a GPU.
name: knowtree

x-knowtree: &knowtree
  image: knowtree:0.1.0
  build: { context: .., dockerfile: infra/Dockerfile }
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  restart: unless-stopped
  environment:
    KNOWTREE_DATABASE_URL: postgresql://knowtree:${DATABASE_PASSWORD:?see docs/operations.md}@postgres:5432/knowtree
    KNOWTREE_REDIS_URL: redis://:${REDIS_PASSWORD:?see docs/operations.md}@redis:6379/0
    KNOWTREE_S3_URL: http://s3:8333/knowtree
    AWS_ACCESS_KEY_ID: knowtree
    AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:?see docs/operations.md}
    AWS_DEFAULT_REGION: us-east-1
    AWS_EC2_METADATA_DISABLED: "true"
  env_file: [{ path: settings.env, required: false }]
  depends_on:
    migrate: { condition: service_completed_successfully }
    redis: { condition: service_started }

x-worker: &worker
  <<: *knowtree
  stop_grace_period: 16m # KNOWTREE_JOB_TIMEOUT is 15
  networks: { default: { aliases: [worker-pods] } }

services:
  migrate:
    <<: *knowtree
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
      s3: { condition: service_healthy }

  api:
    <<: *knowtree
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8470:8470"]
    tmpfs: []
    volumes: [/tmp] # uploads and backups pass through it
    networks: { default: { aliases: [api-pods] } }
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8470/readyz')"]
      start_period: 1m

  worker-compute:
    <<: *worker
    command: [worker, parse, refd, merge, --processes, "2", --host, 0.0.0.0, --metrics-port, "9470"]
  worker-embed:
    <<: *worker
    command: [worker, embed, --processes, "1", --host, 0.0.0.0, --metrics-port, "9470"]
  worker-models:
    <<: *worker
    command: [worker, extract, judge, --processes, "1", --host, 0.0.0.0, --metrics-port, "9470"]

  adapters:
    <<: *knowtree
    profiles: [gpu]
    command: [adapter, pull, /tmp/adapters]
    restart: "no"
    tmpfs: []
    volumes: ["adapters:/tmp"]

  pool:
    profiles: [gpu]
    image: vllm/vllm-openai:v0.36.0
    entrypoint: [vllm]
    command:
      - serve
      - ${BASE_MODEL:-google/gemma-3-27b-it}
      - --config
      - /tmp/adapters/vllm.yaml
      - --host=0.0.0.0
      - --max-num-seqs=64
      - --max-num-queued-reqs=128
    environment: { HF_TOKEN: "${HF_TOKEN:-}", VLLM_NO_USAGE_STATS: "1", HF_HUB_DISABLE_TELEMETRY: "1" }
    shm_size: 8g
    restart: unless-stopped
    volumes: ["adapters:/tmp", "base-models:/root/.cache"]
    networks: { default: { aliases: [pool-pods] } }
    depends_on: { adapters: { condition: service_completed_successfully } }
    deploy: { resources: { reservations: { devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }] } } }

  postgres:
    image: postgres:17.6-bookworm
    command: [postgres, -c, max_connections=400]
    environment:
      POSTGRES_USER: knowtree
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?}
      MONITOR_PASSWORD: ${MONITOR_PASSWORD:?see docs/operations.md}
    shm_size: 512m
    restart: unless-stopped
    volumes: ["postgres:/var/lib/postgresql/data", "./postgres/monitor.sql:/docker-entrypoint-initdb.d/monitor.sql:ro"]
    healthcheck: { test: [CMD, pg_isready, -h, 127.0.0.1, -U, knowtree], interval: 5s, start_period: 1m }

  redis:
    image: redis:8.2.1-bookworm
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    restart: unless-stopped

  s3:
    image: chrislusf/seaweedfs:4.18
    entrypoint: [weed]
    # Its other ports take no key, and so stay on the container's own loopback.
    command: [server, -dir=/data, -ip=127.0.0.1, -ip.bind=127.0.0.1, -master.telemetry=false, -master.volumeSizeLimitMB=1024, -volume.max=200, -s3, -s3.ip.bind=0.0.0.0, -s3.port.iceberg=0]
    environment: { AWS_ACCESS_KEY_ID: knowtree, AWS_SECRET_ACCESS_KEY: "${S3_PASSWORD:?}" }
    restart: unless-stopped
    volumes: ["s3:/data"]
    healthcheck: { test: [CMD, wget, -qO-, "http://127.0.0.1:8333/healthz"], interval: 5s, start_period: 1m }

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    restart: unless-stopped
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:12.1.1
    ports: ["127.0.0.1:3000:3000"]
    env_file: [grafana/settings.env]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?see docs/operations.md}
      DATABASE_ADDRESS: postgres:5432
      DATABASE_NAME: knowtree
      DATABASE_PASSWORD: ${MONITOR_PASSWORD:?}
      DATABASE_SSLMODE: disable
    restart: unless-stopped
    volumes:
      - ./grafana/datasources.yml:/etc/grafana/provisioning/datasources/knowtree.yml:ro
      - ./grafana/dashboards.yml:/etc/grafana/provisioning/dashboards/knowtree.yml:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro

volumes: { postgres: {}, s3: {}, prometheus: {}, adapters: {}, base-models: {} }
