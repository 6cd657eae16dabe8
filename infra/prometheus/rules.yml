groups:
  - name: knowtree
    rules:
      - record: knowtree:invalid_json:ratio_rate5m
        expr: >
          sum(rate(knowtree_model_replies_total{outcome="invalid_json"}[5m]))
          / sum(rate(knowtree_model_replies_total[5m]))
      # Every API process reports the same job table, so these take the maximum and not the sum.
      - record: knowtree:backlog_jobs
        expr: sum by (queue) (max by (queue, state) (knowtree_backlog_jobs{state=~"waiting|running"}))
      - record: knowtree:oldest_job_seconds
        expr: max by (queue) (knowtree_oldest_job_seconds{state=~"waiting|running"})
      - record: knowtree:jobs_done:rate5m
        expr: sum by (queue) (label_replace(rate(knowtree_jobs_total{result="done"}[5m]), "queue", "$1", "stage", "(.*)"))
