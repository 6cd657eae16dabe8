"""The schema. A change here needs a migration; a test compares the two.

Facts (versions, chunks, passages, nodes, triples, verdicts, calls) are only added to, until a purge.
The view is three columns of `node`: `position`, `rank` and `leader_id`. Edits are laid over it.
"""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

Id = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers rows itself only for INTEGER


def _id() -> Column[int]:
    return Column("id", Id, primary_key=True)


def _to(table: str, name: str = "", **options: Any) -> Column[int]:
    return Column(name or f"{table}_id", Id, ForeignKey(f"{table}.id"), **{"nullable": False, **options})


def _required(name: str, kind: Any = Text, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


tenant = Table(
    "tenant",
    metadata,
    _id(),
    _required("name", unique=True),
    Column("salt", Text),  # keeps its prompts apart in a model server's prefix cache
    Column("concurrency", Integer),
    Column("requests_per_minute", Integer),
    Column("monthly_tokens", BigInteger),
    Column("month", Text),  # the one that `tokens` counts, as 2027-01
    _required("tokens", BigInteger, server_default="0"),
    _required("erasures", BigInteger, server_default="0"),  # erasures.py explains it
    Column("owed_erasure", BigInteger),  # the count at the last purge, until its blobs are gone
)

api_key = Table(
    "api_key",
    metadata,
    _id(),
    _to("tenant", index=True),
    _required("key", unique=True),  # the id that users see
    _required("digest", unique=True),  # of the secret
    _required("label"),
    _required("role"),
    Column("kbs", JSON),
    _required("created_at", Double),
    _required("revoked", Boolean, default=False),
    Column("asker", Text),  # whose conversations and reviews it has, if not its own
)

turn = Table(
    "turn",
    metadata,
    _to("tenant", primary_key=True),
    Column("stage", Text, primary_key=True),
    _required("taken_at", Double),  # when a worker last came to this tenant for a job
)

kb = Table(
    "kb",
    metadata,
    _id(),
    _to("tenant"),
    _required("name"),
    Column("embedder", Text),  # the one that made its vectors
    Column("next_embedder", Text),  # the one that a reindex is changing to
    _required("position", BigInteger, default=0),  # the last position or rank handed out
    Column("relations", JSON(none_as_null=True)),  # the types of its triples; null for the usual ones
    UniqueConstraint("tenant_id", "name"),
)

document = Table(
    "document",
    metadata,
    _id(),
    _to("kb"),
    _required("key"),  # the id that users see
    _required("name"),
    _required("given_name"),  # differs from `name` where another file already had it
    Column("origin", Text),  # where the file was, to know it when it comes again
    # Both are null once it is removed. They are not foreign keys, which would make a cycle.
    Column("wanted_id", Id),
    Column("active_id", Id),
    Column("removed_id", Id),  # the version that it was removed at
    UniqueConstraint("kb_id", "name"),
    Index(None, "kb_id", "key"),
    Index(None, "kb_id", "given_name"),
    Index(None, "kb_id", "origin"),
)

version = Table(
    "version",
    metadata,
    _id(),
    _to("document"),
    _required("number", Integer),
    _required("source"),  # the blob of the file, and so its content hash
    _required("format"),
    _required("title"),
    _required("extractor"),  # empty if it is only searched, and gets no cards
    Column("text", Text),  # the blob of the parsed Markdown
    Column("outline", Text),  # a blob
    _required("source_tokens", Integer, default=0),
    _required("complete", Boolean, default=False),  # activated with no failed job
    _required("created_at", Double),
    Column("resumed_at", Double),  # when it was last restored or rolled back to
    UniqueConstraint("document_id", "number"),
)

chunk = Table(
    "chunk",
    metadata,
    _id(),
    _to("version"),
    _required("ordinal", Integer),
    _required("name"),
    _required("content"),  # a blob
    Column("recipe", Text, index=True),  # a hash of all that its extraction depends on
    Column("extraction", Text),  # a blob
    _required("reused", Boolean, default=False),  # from an earlier chunk with the same recipe
    Column("calls", JSON),  # the ids of the calls that made the extraction
    Column("indexed", Boolean, index=True),  # null if its version never queued that, and upkeep must
    UniqueConstraint("version_id", "ordinal"),
)

problem = Table(
    "problem",
    metadata,
    _id(),
    _to("version", index=True),
    _to("chunk", nullable=True, index=True),
    _required("kind"),
    _required("detail"),
)

node = Table(
    "node",
    metadata,
    _id(),
    _to("kb"),
    _required("key"),  # the id that users see: a hash of the next three columns
    _required("kind"),
    _required("question"),
    _required("answer"),
    _required("note", index=True),  # what edits follow: its first wording's key, kept when that changes
    _required("vector", LargeBinary),
    Column("next_vector", LargeBinary),  # while a reindex is under way
    Column("key_terms", JSON),
    Column("position", BigInteger),  # when it was admitted; null unless a wanted or active version has it
    Column("rank", BigInteger),  # when the user first saw it; null unless an active version has it
    _to("node", "leader_id", nullable=True, index=True),
    UniqueConstraint("kb_id", "key"),  # identical cards are one node, and need no judge
    UniqueConstraint("kb_id", "position"),
    Index(None, "kb_id", "kind", "leader_id", "id"),
)

occurrence = Table(
    "occurrence",
    metadata,
    _to("chunk", primary_key=True),
    Column("ordinal", Integer, primary_key=True, autoincrement=False),
    _to("version", index=True),
    _to("node", index=True),
    _to("node", "topic_id", nullable=True, index=True),  # null for a topic's own occurrence
    _required("quote"),
    Column("page", Integer),
    _required("builds_on", JSON),  # ids of nodes, which become extra candidates
)

passage = Table(
    "passage",
    metadata,
    _id(),
    _to("kb"),
    _to("version", index=True),
    _to("chunk"),
    _required("first", Integer),  # the index of its first sentence
    _required("position", BigInteger),  # processes top their indexes up by it
    _required("windows", Integer),
    _required("postings", LargeBinary),
    _required("vector", LargeBinary),  # one for each window
    Column("next_vector", LargeBinary),
    _required("key", index=True),  # a hash of what was embedded, so that a new version need not do it again
    _required("content"),  # JSON
    UniqueConstraint("chunk_id", "first"),
    UniqueConstraint("kb_id", "position"),
    sqlite_autoincrement=True,  # a job may hold the id of one that is purged
)

# A card is searched as another way to the passage that holds its quote.
pointer = Table(
    "pointer",
    metadata,
    _to("chunk", primary_key=True),
    Column("first", Integer, primary_key=True, autoincrement=False),
    _to("node", primary_key=True, index=True),
    _to("kb"),
    _to("version", index=True),
    _required("position", BigInteger),
    _required("postings", LargeBinary),
    UniqueConstraint("kb_id", "position"),
)

triple = Table(
    "triple",
    metadata,
    _id(),
    _to("kb"),
    _to("version", index=True),
    _to("chunk", index=True),
    _required("first", Integer),  # of the passage that holds its quote
    _required("key"),  # the id that users see: a hash of its document and what it says
    _required("subject"),
    _required("relation"),
    _required("object"),
    _required("condition"),
    _required("is_value", Boolean),
    _required("subject_hash", BigInteger),
    Column("object_hash", BigInteger),  # a value is no entity, and has none
    _required("quote"),
    Column("page", Integer),
    Index(None, "kb_id", "subject_hash"),
    Index(None, "kb_id", "object_hash"),
    Index(None, "kb_id", "key"),
)

exchange = Table(
    "exchange",
    metadata,
    _id(),
    _to("kb"),
    _required("asker"),  # the id of a user's first API key, or empty for a laptop's owner
    _required("conversation"),
    _required("answer"),  # JSON, with its question
    _required("documents", JSON),  # the ids of those that it drew on, so that a purge finds it
    _required("created_at", Double),
    Index(None, "kb_id", "asker", "conversation", "id"),
)

posting = Table(
    "posting",
    metadata,
    _to("kb", primary_key=True),
    Column("term", Text, primary_key=True),
    Column("in_answer", Boolean, primary_key=True),  # otherwise it is a key term of the question
    Column("position", BigInteger, primary_key=True, autoincrement=False),
    _to("node", index=True),
    sqlite_with_rowid=False,
)

candidate = Table(
    "candidate",
    metadata,
    _to("node", primary_key=True),
    _to("node", "other_id", primary_key=True, index=True),
    sqlite_with_rowid=False,
)

verdict = Table(
    "verdict",
    metadata,
    _to("node", "a_id", primary_key=True),  # the lower id; with the key, a pair is judged once
    _to("node", "b_id", primary_key=True),
    _to("kb"),
    _required("relation"),
    _required("judge"),
    _required("calls", JSON),  # the ids of the calls that its job made
    _required("pending", Boolean),  # clusters have yet to take it in
    Index(None, "kb_id", "pending"),
    Index(None, "b_id", "relation"),
    sqlite_with_rowid=False,
)

job = Table(
    "job",
    metadata,
    _id(),
    _to("kb"),
    _to("version", nullable=True),  # null for upkeep that belongs to no upload
    _required("stage"),
    _required("payload", JSON),
    _required("state"),  # waiting, running or failed; a finished job is deleted
    _required("attempts", Integer, default=0),
    _required("due_at", Double),  # when it may start, or when its lease ends
    Column("lease", Text),  # names the one attempt that may store a result
    Column("error", Text),
    _to("tenant"),
    _required("created_at", Double),
    _required("express", Boolean, server_default=false()),  # its tenant had little else waiting
    Index(None, "stage", "state", "tenant_id", "id"),
    Index(None, "express", "stage", "state", "id"),
    Index(None, "kb_id", "stage", "state", "id"),
    Index(None, "version_id", "state"),
    Index(None, "state", "due_at"),
    sqlite_autoincrement=True,  # an id is never used again
)

call = Table(
    "call",
    metadata,
    _id(),
    _to("kb", index=True),
    _to("version", nullable=True, index=True),
    _required("stage"),
    _required("model"),
    _required("key", index=True),  # of the reply cache
    _required("outcome"),
    _required("trace"),  # the blob of the prompt and the reply
    _required("prompt_tokens", Integer),
    _required("output_tokens", Integer),
    _required("seconds", Double),
    _required("created_at", Double, index=True),
    _required("cost", Double, server_default="0"),  # at the prices of its day
    Column("nodes", JSON),  # the keys of those that a judge was shown, so that a purge finds the trace
)

edit = Table(
    "edit",
    metadata,
    _id(),
    _to("kb", index=True),
    _required("number", BigInteger),
    _required("kind"),
    _to("node", nullable=True, index=True),
    _to("node", "other_id", nullable=True, index=True),  # merged into, or split from
    _to("document", nullable=True),
    Column("topic", Text),  # the name that the document's topic had
    Column("question", Text),
    Column("answer", Text),
    Column("name", Text),  # of the topic that is moved to, or the new one
    _required("created_at", Double),
)

review = Table(
    "review",
    metadata,
    _id(),
    _to("kb"),
    _required("asker"),
    _to("node", index=True),  # whose note leads to the wordings of later versions
    _required("grade"),
    _required("question"),  # as it was shown, edits included
    _required("answer"),
    _required("created_at", Double),
    _required("due_at", Double),
    Index(None, "kb_id", "asker", "node_id", "id"),
)
