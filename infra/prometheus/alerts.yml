groups:
  - name: knowtree-alerts
    rules:
      - alert: ApiDown
        expr: absent(up{job="api"} == 1)
        for: 3m
        labels: { severity: page }
        annotations: { summary: No API process answers., runbook: docs/runbooks.md#apidown }
      - alert: DatabaseUnreachable
        # An API process that cannot read the job table reports no backlog.
        expr: count(up{job="api"} == 1) unless count(knowtree_backlog_jobs)
        for: 3m
        labels: { severity: page }
        annotations: { summary: The API cannot read the database., runbook: docs/runbooks.md#databaseunreachable }
      - alert: ApiErrors
        expr: >
          sum(rate(knowtree_http_requests_total{status=~"5..", operation!="readyz"}[10m]))
          / sum(rate(knowtree_http_requests_total{operation!~"healthz|readyz|get_metrics"}[10m])) > 0.05
        for: 15m
        labels: { severity: page }
        annotations: { summary: More than one request in twenty fails., runbook: docs/runbooks.md#apierrors }
      - alert: QueueStalled
        # Long enough for a GPU node to come up.
        expr: knowtree:backlog_jobs > 0 unless on (queue) knowtree:jobs_done:rate5m > 0
        for: 45m
        labels: { severity: page }
        annotations: { summary: "Jobs wait in {{ $labels.queue }}, and none gets done.", runbook: docs/runbooks.md#queuestalled }
      - alert: BacklogOld
        expr: knowtree:oldest_job_seconds > 4 * 3600
        for: 30m
        labels: { severity: ticket }
        annotations: { summary: "A job in {{ $labels.queue }} has waited for four hours.", runbook: docs/runbooks.md#backlogold }
      - alert: WorkersDying
        expr: sum by (stage) (increase(knowtree_jobs_total{result="died"}[30m])) > 10
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: "Workers keep dying in {{ $labels.stage }}.", runbook: docs/runbooks.md#workersdying }
      - alert: DocumentsFailing
        expr: >
          (sum(increase(knowtree_documents_total{status!="ready"}[1h])) > 10)
          / sum(increase(knowtree_documents_total[1h])) > 0.2
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: More than one document in five ends partial or failed., runbook: docs/runbooks.md#documentsfailing }
      - alert: InvalidJson
        expr: >
          (sum by (stage, model) (increase(knowtree_model_replies_total{outcome="invalid_json"}[30m])) > 10)
          / sum by (stage, model) (increase(knowtree_model_replies_total[30m])) > 0.05
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.model }} gives invalid JSON in {{ $labels.stage }}.", runbook: docs/runbooks.md#invalidjson }
      - alert: UnusableReplies
        expr: >
          (sum by (stage, model) (increase(knowtree_model_replies_total{outcome=~"truncated|unsupported_quote"}[30m])) > 10)
          / sum by (stage, model) (increase(knowtree_model_replies_total[30m])) > 0.15
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "Replies of {{ $labels.model }} in {{ $labels.stage }} are cut off or unsupported.", runbook: docs/runbooks.md#unusablereplies }
      - alert: PoolReplicaDown
        expr: count(up{job="pool"} == 0)
        for: 1h
        labels: { severity: ticket }
        annotations: { summary: A replica of the pool holds a GPU and does not answer., runbook: docs/runbooks.md#poolreplicadown }
      - alert: PoolIdle
        expr: sum(rate(vllm:generation_tokens_total[5m])) == 0
        for: 90m
        labels: { severity: ticket }
        annotations: { summary: The pool holds GPUs and has nothing to do., runbook: docs/runbooks.md#poolidle }
