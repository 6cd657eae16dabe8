# promtool test rules alerts.test.yml. In each, the alert is silent at the first time, and fires at the second.
rule_files: [rules.yml, alerts.yml]
tests:
  - name: One of two goes down, and later the other
    interval: 1m
    input_series:
      - { series: 'up{job="api",instance="a"}', values: "0x30" }
      - { series: 'up{job="api",instance="b"}', values: "1x10 0x20" }
    alert_rule_test:
      - { alertname: ApiDown, eval_time: 10m }
      - alertname: ApiDown
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: "No API process answers.", runbook: docs/runbooks.md#apidown }
  - name: The API stops reporting a backlog
    interval: 1m
    input_series:
      - { series: 'up{job="api"}', values: "1x30" }
      - { series: 'knowtree_backlog_jobs{queue="parse",state="waiting"}', values: "0x10 stale" }
    alert_rule_test:
      - { alertname: DatabaseUnreachable, eval_time: 10m }
      - alertname: DatabaseUnreachable
        eval_time: 20m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: "The API cannot read the database.", runbook: docs/runbooks.md#databaseunreachable }
  - name: Refusals and failed probes are no errors; later a tenth of the requests fail
    interval: 1m
    input_series:
      - { series: 'knowtree_http_requests_total{operation="ask",status="200"}', values: "0+40x90" }
      - { series: 'knowtree_http_requests_total{operation="ask",status="429"}', values: "0+50x90" }
      - { series: 'knowtree_http_requests_total{operation="readyz",status="503"}', values: "0+50x90" }
      - { series: 'knowtree_http_requests_total{operation="ask",status="500"}', values: "0x40 10+10x49" }
    alert_rule_test:
      - { alertname: ApiErrors, eval_time: 40m }
      - alertname: ApiErrors
        eval_time: 80m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: "More than one request in twenty fails.", runbook: docs/runbooks.md#apierrors }
  - name: Extraction has no worker; embedding moves, and judging is held by a quota
    interval: 1m
    input_series:
      - { series: 'knowtree_backlog_jobs{queue="extract",state="waiting"}', values: "5x60" }
      - { series: 'knowtree_backlog_jobs{queue="embed",state="waiting"}', values: "500x60" }
      - { series: 'knowtree_jobs_total{stage="embed",result="done"}', values: "0+1x60" }
      - { series: 'knowtree_backlog_jobs{queue="judge",state="held"}', values: "9x60" }
    alert_rule_test:
      - { alertname: QueueStalled, eval_time: 40m }
      - alertname: QueueStalled
        eval_time: 50m
        exp_alerts:
          - exp_labels: { severity: page, queue: extract }
            exp_annotations: { summary: "Jobs wait in extract, and none gets done.", runbook: docs/runbooks.md#queuestalled }
  - name: A waiting job grows old; a failed one is old already
    interval: 1m
    input_series:
      - { series: 'knowtree_oldest_job_seconds{queue="embed",state="waiting"}', values: "10800+60x120" }
      - { series: 'knowtree_oldest_job_seconds{queue="parse",state="failed"}', values: "99999x120" }
    alert_rule_test:
      - { alertname: BacklogOld, eval_time: 60m }
      - alertname: BacklogOld
        eval_time: 100m
        exp_alerts:
          - exp_labels: { severity: ticket, queue: embed }
            exp_annotations: { summary: "A job in embed has waited for four hours.", runbook: docs/runbooks.md#backlogold }
  - name: One death takes eight jobs; later they go on dying
    interval: 1m
    input_series:
      - { series: 'knowtree_jobs_total{stage="parse",result="died"}', values: "0x5 8x39 9+1x50" }
    alert_rule_test:
      - { alertname: WorkersDying, eval_time: 40m }
      - alertname: WorkersDying
        eval_time: 90m
        exp_alerts:
          - exp_labels: { severity: ticket, stage: parse }
            exp_annotations: { summary: "Workers keep dying in parse.", runbook: docs/runbooks.md#workersdying }
  - name: A few fail on a quiet fleet; later half of many do
    interval: 1m
    input_series:
      - { series: 'knowtree_documents_total{status="ready"}', values: "0x60 1+1x90" }
      - { series: 'knowtree_documents_total{status="failed"}', values: "0x5 3x54 4+1x90" }
    alert_rule_test:
      - { alertname: DocumentsFailing, eval_time: 50m }
      - alertname: DocumentsFailing
        eval_time: 140m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: "More than one document in five ends partial or failed.", runbook: docs/runbooks.md#documentsfailing }
  - name: A canary goes bad beside a sound adapter that has twenty times its calls
    interval: 1m
    input_series:
      - { series: 'knowtree_model_replies_total{stage="extract",model="old",outcome="valid"}', values: "0+200x90" }
      - { series: 'knowtree_model_replies_total{stage="extract",model="old",outcome="invalid_json"}', values: "0+2x90" }
      - { series: 'knowtree_model_replies_total{stage="extract",model="new",outcome="valid"}', values: "0+8x90" }
      - { series: 'knowtree_model_replies_total{stage="extract",model="new",outcome="invalid_json"}', values: "0x40 2+2x49" }
    alert_rule_test:
      - { alertname: InvalidJson, eval_time: 40m }
      - alertname: InvalidJson
        eval_time: 80m
        exp_alerts:
          - exp_labels: { severity: ticket, stage: extract, model: new }
            exp_annotations: { summary: "new gives invalid JSON in extract.", runbook: docs/runbooks.md#invalidjson }
  - name: A tenth are cut off; later as many are unsupported too
    interval: 1m
    input_series:
      - { series: 'knowtree_model_replies_total{stage="extract",model="old",outcome="valid"}', values: "0+9x90" }
      - { series: 'knowtree_model_replies_total{stage="extract",model="old",outcome="truncated"}', values: "0+1x90" }
      - { series: 'knowtree_model_replies_total{stage="extract",model="old",outcome="unsupported_quote"}', values: "0x40 1+1x49" }
    alert_rule_test:
      - { alertname: UnusableReplies, eval_time: 40m }
      - alertname: UnusableReplies
        eval_time: 90m
        exp_alerts:
          - exp_labels: { severity: ticket, stage: extract, model: old }
            exp_annotations: { summary: "Replies of old in extract are cut off or unsupported.", runbook: docs/runbooks.md#unusablereplies }
  - name: One replica takes half an hour to start, and a later one never does
    interval: 1m
    input_series:
      - { series: 'up{job="pool",instance="a"}', values: "0x30 1x130" }
      - { series: 'up{job="pool",instance="b"}', values: "_x70 0x90" }
    alert_rule_test:
      - { alertname: PoolReplicaDown, eval_time: 65m }
      - alertname: PoolReplicaDown
        eval_time: 140m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: "A replica of the pool holds a GPU and does not answer.", runbook: docs/runbooks.md#poolreplicadown }
  - name: It works, and then is never scaled to zero
    interval: 1m
    input_series:
      - { series: 'vllm:generation_tokens_total', values: "0+100x30 3000x120" }
    alert_rule_test:
      - { alertname: PoolIdle, eval_time: 100m }
      - alertname: PoolIdle
        eval_time: 140m
        exp_alerts:
          - exp_labels: { severity: ticket }
            exp_annotations: { summary: "The pool holds GPUs and has nothing to do.", runbook: docs/runbooks.md#poolidle }
