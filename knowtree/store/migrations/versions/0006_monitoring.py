"""What autoscalers and dashboards read. Neither view holds any of a tenant's text."""

from alembic import op

revision = "0006"
down_revision = "0005"

# The jobs that workers could be running: within each tenant's caps, and one merge for each knowledge base.
# A job counts from half a minute before it is due, or those that wait for a cold pool would not keep it
# starting. The queue `answer` counts the tenants that have put a question to a chat model in five minutes.
_DEMAND = """
CREATE VIEW demand AS
SELECT queue, sum(least(running + CASE WHEN is_held THEN 0 ELSE runnable END, concurrency))::bigint AS jobs
FROM (
    SELECT stage AS queue, tenant_id,
        count(*) FILTER (WHERE state = 'running') AS running,
        count(*) FILTER (WHERE state = 'waiting' AND due_at < date_part('epoch', now()) + 30) AS runnable
    FROM job WHERE stage <> 'merge' GROUP BY stage, tenant_id
    UNION ALL
    SELECT 'merge', tenant_id, 0, count(DISTINCT kb_id)
    FROM job WHERE stage = 'merge' AND state <> 'failed' GROUP BY tenant_id
    UNION ALL
    SELECT 'answer', tenant_id, 1, 0
    FROM turn WHERE stage = 'answer' AND taken_at > date_part('epoch', now()) - 300
) AS piles
JOIN tenant ON tenant.id = tenant_id,
LATERAL (
    SELECT queue IN ('extract', 'judge')
        AND monthly_tokens <= CASE month
            WHEN to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM') THEN tokens ELSE 0
        END AS is_held
) AS quota
GROUP BY queue
"""
_USAGE = """
CREATE VIEW usage AS
SELECT call.created_at, tenant.name AS tenant, stage, model, outcome,
    prompt_tokens, output_tokens, seconds, cost
FROM call JOIN kb ON kb.id = call.kb_id JOIN tenant ON tenant.id = kb.tenant_id
"""


def upgrade() -> None:
    op.create_index("ix_call_created_at", "call", ["created_at"])
    if op.get_bind().dialect.name == "postgresql":
        op.execute(_DEMAND)
        op.execute(_USAGE)
