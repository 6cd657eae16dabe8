"""Indexes that count cards and conflicts, and find a note's cards, without reading every row."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_index("ix_node_kb_id_kind_leader_id_id", "node", ["kb_id", "kind", "leader_id", "id"])
    op.create_index("ix_node_note", "node", ["note"])
    op.create_index("ix_verdict_b_id_relation", "verdict", ["b_id", "relation"])
    op.drop_index("ix_verdict_b_id", "verdict")
