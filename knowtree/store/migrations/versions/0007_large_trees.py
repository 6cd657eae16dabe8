"""Indexes that count a knowledge base's cards, and find a note's, without reading every node."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_index("ix_node_kb_id_kind_leader_id_id", "node", ["kb_id", "kind", "leader_id", "id"])
    op.create_index("ix_node_note", "node", ["note"])
