"""Tenants get keys, caps and turns; jobs get their tenant, age and lane; calls get a cost."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("tenant", sa.Column("salt", sa.Text()))
    op.add_column("tenant", sa.Column("concurrency", sa.Integer()))
    op.add_column("tenant", sa.Column("requests_per_minute", sa.Integer()))
    op.add_column("tenant", sa.Column("monthly_tokens", sa.BigInteger()))
    op.add_column("tenant", sa.Column("month", sa.Text()))
    op.add_column("tenant", sa.Column("tokens", sa.BigInteger(), nullable=False, server_default="0"))
    op.create_table(
        "api_key",
        sa.Column("id", ID, primary_key=True),
        sa.Column("tenant_id", ID, sa.ForeignKey("tenant.id"), nullable=False, index=True),
        sa.Column("key", sa.Text(), nullable=False, unique=True),
        sa.Column("digest", sa.Text(), nullable=False, unique=True),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("kbs", sa.JSON()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("revoked", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "turn",
        sa.Column("tenant_id", ID, sa.ForeignKey("tenant.id"), primary_key=True),
        sa.Column("stage", sa.Text(), primary_key=True),
        sa.Column("taken_at", sa.Double(), nullable=False),
    )

    op.add_column("job", sa.Column("tenant_id", ID))
    op.add_column("job", sa.Column("created_at", sa.Double()))
    op.add_column("job", sa.Column("express", sa.Boolean(), nullable=False, server_default=sa.false()))
    fill = "UPDATE job SET created_at = :now, tenant_id = (SELECT tenant_id FROM kb WHERE kb.id = job.kb_id)"
    op.execute(sa.text(fill).bindparams(now=time.time()))
    with op.batch_alter_table("job", table_kwargs={"sqlite_autoincrement": True}) as job:
        job.alter_column("tenant_id", nullable=False)
        job.alter_column("created_at", nullable=False)
        job.create_foreign_key("fk_job_tenant_id", "tenant", ["tenant_id"], ["id"])
        job.create_index("ix_job_stage_state_tenant_id_id", ["stage", "state", "tenant_id", "id"])
        job.create_index("ix_job_express_stage_state_id", ["express", "stage", "state", "id"])

    op.add_column("call", sa.Column("cost", sa.Double(), nullable=False, server_default="0"))
    op.create_index("ix_call_version_id", "call", ["version_id"])
    op.create_index("ix_document_kb_id_key", "document", ["kb_id", "key"])
