"""Reviews, and the user to whom a key's reviews and conversations belong."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.add_column("api_key", sa.Column("asker", sa.Text()))
    op.create_table(
        "review",
        sa.Column("id", ID, primary_key=True),
        sa.Column("kb_id", ID, sa.ForeignKey("kb.id"), nullable=False),
        sa.Column("asker", sa.Text(), nullable=False),
        sa.Column("node_id", ID, sa.ForeignKey("node.id"), nullable=False, index=True),
        sa.Column("grade", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
    )
    op.create_index("ix_review_kb_id_asker_node_id_id", "review", ["kb_id", "asker", "node_id", "id"])
