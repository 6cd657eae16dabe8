"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "tenant",
        sa.Column("id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tenant")),
        sa.UniqueConstraint("name", name=op.f("uq_tenant_name")),
    )
    op.create_table(
        "kb",
        sa.Column("id", ID, nullable=False),
        sa.Column("tenant_id", ID, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("embedder", sa.Text(), nullable=True),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.ForeignKeyConstraint(["tenant_id"], ["tenant.id"], name=op.f("fk_kb_tenant_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_kb")),
        sa.UniqueConstraint("tenant_id", "name", name=op.f("uq_kb_tenant_id_name")),
    )
    op.create_table(
        "document",
        sa.Column("id", ID, nullable=False),
        sa.Column("kb_id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("given_name", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=True),
        sa.Column("wanted_id", ID, nullable=True),
        sa.Column("active_id", ID, nullable=True),
        sa.ForeignKeyConstraint(["kb_id"], ["kb.id"], name=op.f("fk_document_kb_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_document")),
        sa.UniqueConstraint("kb_id", "name", name=op.f("uq_document_kb_id_name")),
    )
    op.create_index(op.f("ix_document_kb_id_given_name"), "document", ["kb_id", "given_name"], unique=False)
    op.create_index(op.f("ix_document_kb_id_origin"), "document", ["kb_id", "origin"], unique=False)
    op.create_table(
        "node",
        sa.Column("id", ID, nullable=False),
        sa.Column("kb_id", ID, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.Column("key_terms", sa.JSON(), nullable=True),
        sa.Column("position", sa.BigInteger(), nullable=True),
        sa.Column("rank", sa.BigInteger(), nullable=True),
        sa.Column("leader_id", ID, nullable=True),
        sa.ForeignKeyConstraint(["kb_id"], ["kb.id"], name=op.f("fk_node_kb_id")),
        sa.ForeignKeyConstraint(["leader_id"], ["node.id"], name=op.f("fk_node_leader_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_node")),
        sa.UniqueConstraint("kb_id", "key", name=op.f("uq_node_kb_id_key")),
        sa.UniqueConstraint("kb_id", "position", name=op.f("uq_node_kb_id_position")),
    )
    op.create_index(op.f("ix_node_leader_id"), "node", ["leader_id"], unique=False)
    op.create_table(
        "candidate",
        sa.Column("node_id", ID, nullable=False),
        sa.Column("other_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["node_id"], ["node.id"], name=op.f("fk_candidate_node_id")),
        sa.ForeignKeyConstraint(["other_id"], ["node.id"], name=op.f("fk_candidate_other_id")),
        sa.PrimaryKeyConstraint("node_id", "other_id", name=op.f("pk_candidate")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_candidate_other_id"), "candidate", ["other_id"], unique=False)
    op.create_table(
        "posting",
        sa.Column("kb_id", ID, nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("in_answer", sa.Boolean(), nullable=False),
        sa.Column("position", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("node_id", ID, nullable=False),
        sa.ForeignKeyConstraint(["kb_id"], ["kb.id"], name=op.f("fk_posting_kb_id")),
        sa.ForeignKeyConstraint(["node_id"], ["node.id"], name=op.f("fk_posting_node_id")),
        sa.PrimaryKeyConstraint("kb_id", "term", "in_answer", "position", name=op.f("pk_posting")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_posting_node_id"), "posting", ["node_id"], unique=False)
    op.create_table(
        "verdict",
        sa.Column("a_id", ID, nullable=False),
        sa.Column("b_id", ID, nullable=False),
        sa.Column("kb_id", ID, nullable=False),
        sa.Column("relation", sa.Text(), nullable=False),
        sa.Column("judge", sa.Text(), nullable=False),
        sa.Column("calls", sa.JSON(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["a_id"], ["node.id"], name=op.f("fk_verdict_a_id")),
        sa.ForeignKeyConstraint(["b_id"], ["node.id"], name=op.f("fk_verdict_b_id")),
        sa.ForeignKeyConstraint(["kb_id"], ["kb.id"], name=op.f("fk_verdict_kb_id")),
        sa.PrimaryKeyConstraint("a_id", "b_id", name=op.f("pk_verdict")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_verdict_b_id"), "verdict", ["b_id"], unique=False)
    op.create_index(op.f("ix_verdict_kb_id_pending"), "verdict", ["kb_id", "pending"], unique=False)
    op.create_table(
        "version",
        sa.Column("id", ID, nullable=False),
        sa.Column("document_id", ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("extractor", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("outline", sa.Text(), nullable=True),
        sa.Column("source_tokens", sa.Integer(), nullable=False),
        sa.Column("complete", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["document_id"], ["document.id"], name=op.f("fk_version_document_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_version")),
        sa.UniqueConstraint("document_id", "number", name=op.f("uq_version_document_id_number")),
    )
    op.create_table(
        "call",
        sa.Column("id", ID, nullable=False),
        sa.Column("kb_id", ID, nullable=False),
        sa.Column("version_id", ID, nullable=True),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("trace", sa.Text(), nullable=False),
        sa.Column("prompt_tokens", sa.Integer(), nullable=False),
        sa.Column("output_tokens", sa.Integer(), nullable=False),
        sa.Column("seconds", sa.Double(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["kb_id"], ["kb.id"], name=op.f("fk_call_kb_id")),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name=op.f("fk_call_version_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_call")),
    )
    op.create_index(op.f("ix_call_kb_id"), "call", ["kb_id"], unique=False)
    op.create_index(op.f("ix_call_key"), "call", ["key"], unique=False)
    op.create_table(
        "chunk",
        sa.Column("id", ID, nullable=False),
        sa.Column("version_id", ID, nullable=False),
        sa.Column("ordinal", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("recipe", sa.Text(), nullable=True),
        sa.Column("extraction", sa.Text(), nullable=True),
        sa.Column("reused", sa.Boolean(), nullable=False),
        sa.Column("calls", sa.JSON(), nullable=True),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name=op.f("fk_chunk_version_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_chunk")),
        sa.UniqueConstraint("version_id", "ordinal", name=op.f("uq_chunk_version_id_ordinal")),
    )
    op.create_index(op.f("ix_chunk_recipe"), "chunk", ["recipe"], unique=False)
    op.create_table(
        "job",
        sa.Column("id", ID, nullable=False),
        sa.Column("kb_id", ID, nullable=False),
        sa.Column("version_id", ID, nullable=True),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("lease", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["kb_id"], ["kb.id"], name=op.f("fk_job_kb_id")),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name=op.f("fk_job_version_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_job")),
        sqlite_autoincrement=True,
    )
    op.create_index(
        op.f("ix_job_kb_id_stage_state_id"), "job", ["kb_id", "stage", "state", "id"], unique=False
    )
    op.create_index(op.f("ix_job_state_due_at"), "job", ["state", "due_at"], unique=False)
    op.create_index(op.f("ix_job_version_id_state"), "job", ["version_id", "state"], unique=False)
    op.create_table(
        "occurrence",
        sa.Column("chunk_id", ID, nullable=False),
        sa.Column("ordinal", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("version_id", ID, nullable=False),
        sa.Column("node_id", ID, nullable=False),
        sa.Column("topic_id", ID, nullable=True),
        sa.Column("quote", sa.Text(), nullable=False),
        sa.Column("page", sa.Integer(), nullable=True),
        sa.Column("builds_on", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["chunk_id"], ["chunk.id"], name=op.f("fk_occurrence_chunk_id")),
        sa.ForeignKeyConstraint(["node_id"], ["node.id"], name=op.f("fk_occurrence_node_id")),
        sa.ForeignKeyConstraint(["topic_id"], ["node.id"], name=op.f("fk_occurrence_topic_id")),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name=op.f("fk_occurrence_version_id")),
        sa.PrimaryKeyConstraint("chunk_id", "ordinal", name=op.f("pk_occurrence")),
    )
    op.create_index(op.f("ix_occurrence_node_id"), "occurrence", ["node_id"], unique=False)
    op.create_index(op.f("ix_occurrence_version_id"), "occurrence", ["version_id"], unique=False)
    op.create_table(
        "problem",
        sa.Column("id", ID, nullable=False),
        sa.Column("version_id", ID, nullable=False),
        sa.Column("chunk_id", ID, nullable=True),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["chunk_id"], ["chunk.id"], name=op.f("fk_problem_chunk_id")),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name=op.f("fk_problem_version_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_problem")),
    )
    op.create_index(op.f("ix_problem_version_id"), "problem", ["version_id"], unique=False)
