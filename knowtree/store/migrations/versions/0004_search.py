"""Passages, the graph and conversations. Upkeep indexes the chunks that are already there."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _to(table: str, *, index: bool = False, primary_key: bool = False) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id")
    return sa.Column(f"{table}_id", ID, key, nullable=False, index=index, primary_key=primary_key)


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text(), nullable=False) for name in names]


def upgrade() -> None:
    op.add_column("kb", sa.Column("relations", sa.JSON()))
    op.add_column("chunk", sa.Column("indexed", sa.Boolean()))
    op.create_index("ix_chunk_indexed", "chunk", ["indexed"])
    op.create_table(
        "passage",
        sa.Column("id", ID, primary_key=True),
        _to("kb"),
        _to("version", index=True),
        _to("chunk"),
        sa.Column("first", sa.Integer(), nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("windows", sa.Integer(), nullable=False),
        sa.Column("postings", sa.LargeBinary(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("next_vector", sa.LargeBinary()),
        sa.Column("key", sa.Text(), nullable=False, index=True),
        *_texts("content"),
        sa.UniqueConstraint("chunk_id", "first"),
        sa.UniqueConstraint("kb_id", "position"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pointer",
        _to("chunk", primary_key=True),
        sa.Column("first", sa.Integer(), primary_key=True, autoincrement=False),
        _to("node", primary_key=True, index=True),
        _to("kb"),
        _to("version", index=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.Column("postings", sa.LargeBinary(), nullable=False),
        sa.UniqueConstraint("kb_id", "position"),
    )
    op.create_table(
        "triple",
        sa.Column("id", ID, primary_key=True),
        _to("kb"),
        _to("version", index=True),
        _to("chunk", index=True),
        sa.Column("first", sa.Integer(), nullable=False),
        *_texts("key", "subject", "relation", "object", "condition"),
        sa.Column("is_value", sa.Boolean(), nullable=False),
        sa.Column("subject_hash", sa.BigInteger(), nullable=False),
        sa.Column("object_hash", sa.BigInteger()),
        *_texts("quote"),
        sa.Column("page", sa.Integer()),
    )
    for column in ("subject_hash", "object_hash", "key"):
        op.create_index(f"ix_triple_kb_id_{column}", "triple", ["kb_id", column])
    op.create_table(
        "exchange",
        sa.Column("id", ID, primary_key=True),
        _to("kb"),
        *_texts("asker", "conversation", "answer"),
        sa.Column("documents", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
    )
    op.create_index(
        "ix_exchange_kb_id_asker_conversation_id", "exchange", ["kb_id", "asker", "conversation", "id"]
    )
    upkeep = """INSERT INTO job (kb_id, tenant_id, stage, payload, state, attempts, due_at, created_at)
        SELECT id, tenant_id, 'merge', '{}', 'waiting', 0, 0, :now FROM kb
        WHERE id IN (SELECT kb_id FROM document)"""
    op.execute(sa.text(upkeep).bindparams(now=time.time()))
