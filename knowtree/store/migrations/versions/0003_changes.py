"""Users' edits, and what restoring, purging and reindexing need to remember."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("tenant", sa.Column("erasures", sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column("tenant", sa.Column("owed_erasure", sa.BigInteger()))
    op.add_column("kb", sa.Column("next_embedder", sa.Text()))
    op.add_column("document", sa.Column("removed_id", ID))
    op.add_column("version", sa.Column("resumed_at", sa.Double()))
    op.add_column("node", sa.Column("next_vector", sa.LargeBinary()))
    op.add_column("call", sa.Column("nodes", sa.JSON()))
    op.create_index("ix_occurrence_topic_id", "occurrence", ["topic_id"])
    op.create_index("ix_problem_chunk_id", "problem", ["chunk_id"])
    op.create_table(
        "edit",
        sa.Column("id", ID, primary_key=True),
        sa.Column("kb_id", ID, sa.ForeignKey("kb.id"), nullable=False, index=True),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("node_id", ID, sa.ForeignKey("node.id"), index=True),
        sa.Column("other_id", ID, sa.ForeignKey("node.id"), index=True),
        sa.Column("document_id", ID, sa.ForeignKey("document.id")),
        sa.Column("topic", sa.Text()),
        sa.Column("question", sa.Text()),
        sa.Column("answer", sa.Text()),
        sa.Column("name", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
