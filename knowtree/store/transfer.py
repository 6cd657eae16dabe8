"""Copy one knowledge base's rows out of a store as JSON, and into any other, where they get new ids."""

from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from functools import cache
from typing import Any

import numpy as np
from sqlalchemy import JSON, Column, ColumnElement, Table, bindparam, func, insert, select, union, update
from sqlalchemy.exc import IntegrityError

from knowtree.documents.passages import MAX_WINDOWS
from knowtree.knowledge.index import POSTING
from knowtree.shared.batches import batches
from knowtree.shared.errors import UsageError
from knowtree.shared.reports import ANSWER, Outcome, Stage
from knowtree.shared.study import Grade
from knowtree.shared.tree import EditKind
from knowtree.shared.types import Kind, Relation
from knowtree.store import bases, conversations, tables
from knowtree.store.bases import Base
from knowtree.store.database import Transaction
from knowtree.store.jobs import FAILED, WAITING
from knowtree.store.passages import CONTENT
from knowtree.store.tables import document, kb, node, passage, version

Row = dict[str, Any]

# Each comes after those that it points at.
TABLES = """kb document version call chunk problem node occurrence posting candidate verdict edit
    passage pointer triple exchange review job""".split()
SINCE = {"passage": 2, "pointer": 2, "triple": 2, "exchange": 2, "review": 3}  # the first format with each

# These belong to the store that a row is in. An origin is a path on some machine.
_LEFT_BEHIND = {
    "kb_id",
    "tenant_id",
    "kb.id",
    "kb.name",
    "document.origin",
    "job.lease",
    "job.express",
    "asker",
}
_FORWARD = {"document": (version, ("wanted_id", "active_id", "removed_id")), "node": (node, ("leader_id",))}
_POSITIONS = {
    "node.position",
    "node.rank",
    "posting.position",
    "passage.position",
    "pointer.position",
    "edit.number",
}
_CHOICES: dict[str, Callable[[Any], object]] = {
    "node.kind": Kind,
    "verdict.relation": Relation,
    "call.stage": lambda stage: stage == ANSWER or Stage(stage),
    "passage.content": CONTENT.validate_json,
    "passage.windows": range(1, MAX_WINDOWS + 1).index,
    "passage.postings": lambda data: np.frombuffer(data, POSTING),
    "pointer.postings": lambda data: np.frombuffer(data, POSTING),
    "exchange.answer": conversations.ANSWERS.validate_json,
    "call.outcome": Outcome,
    "job.stage": Stage,
    "edit.kind": EditKind,
    "review.grade": Grade,
    "review.created_at": datetime.fromtimestamp,
    "review.due_at": datetime.fromtimestamp,
}


def dump(transaction: Transaction, kb_id: int, name: str, asker: str) -> Iterator[Row]:
    """Of conversations and reviews, only the asker's own."""
    table = tables.metadata.tables[name]
    query = select(*_columns(table)).where(_owned(table, kb_id)).order_by(*table.primary_key)
    query = query.where(table.c.asker == asker) if "asker" in table.c else query
    for row in transaction.execute(query.execution_options(yield_per=1000)).mappings():
        yield {
            str(key): b64encode(one).decode() if isinstance(one, bytes) else one for key, one in row.items()
        }


def require_empty(transaction: Transaction, base: Base) -> None:
    if transaction.scalar(select(document.c.id).where(document.c.kb_id == base.id).limit(1)):
        raise UsageError(
            f"the knowledge base {base.name} has documents, or has had; restore into another with --kb"
        )


class Loader:
    """A row that no store could have written raises `ValueError`, `TypeError` or `LookupError`."""

    def __init__(self, transaction: Transaction, base: Base, formats: Collection[str], asker: str) -> None:
        """The knowledge base must be locked and empty."""
        self._transaction, self._base, self._formats = transaction, base, formats
        self._given = {"kb_id": base.id, "asker": asker}
        self._ids: dict[str, dict[int, int]] = defaultdict(dict)
        self._forward: dict[str, list[Row]] = defaultdict(list)
        # Positions only grow, since processes keep copies by them.
        self._offset = bases.position(transaction, base.id)

    def load(self, rows_of: Callable[[str], Iterable[Row]]) -> None:
        (own,) = (self._checked(kb, row) for row in rows_of("kb"))
        own["position"] = max(own["position"], 0) + self._offset + 1
        self._transaction.execute(update(kb).where(kb.c.id == self._base.id).values(own))
        try:
            for name in TABLES[1:]:
                for batch in batches(rows_of(name)):
                    self._insert(tables.metadata.tables[name], batch)
        except IntegrityError as error:
            raise ValueError("a row is missing a value, or is there twice") from error
        for name, rows in self._forward.items():
            table, ids = tables.metadata.tables[name], self._ids[_FORWARD[name][0].name]
            mapped = [
                {key: value if key == "row" else value and ids[value] for key, value in row.items()}
                for row in rows
            ]
            self._transaction.execute(update(table).where(table.c.id == bindparam("row")), mapped)
        sizes = union(
            select(func.length(node.c.vector) * 1.0).where(node.c.kb_id == self._base.id),
            select(func.length(passage.c.vector) / passage.c.windows).where(passage.c.kb_id == self._base.id),
        )
        if len(self._transaction.scalars(sizes).all()) > 1:
            raise ValueError("its vectors differ in length")

    def _insert(self, table: Table, given: list[Row]) -> None:
        rows = [self._placed(table, self._checked(table, row)) for row in given]
        if "id" not in table.c:
            self._transaction.execute(insert(table), rows)
            return
        later = _FORWARD[table.name][1] if table.name in _FORWARD else ()
        old, pointers = (
            [row.pop("id") for row in rows],
            [{key: row.pop(key) for key in later} for row in rows],
        )
        # New ids keep the order of the old, which documents, chunks and the ends of a verdict go by.
        if old != sorted(set(old)) or old[0] <= next(reversed(self._ids[table.name]), 0):
            raise ValueError("its rows are out of order")
        statement = insert(table).returning(table.c.id, sort_by_parameter_order=True)
        new = self._transaction.scalars(statement, rows).all()
        self._ids[table.name].update(zip(old, new, strict=True))
        if later:
            self._forward[table.name] += [{"row": id, **row} for id, row in zip(new, pointers, strict=True)]

    def _checked(self, table: Table, given: Row) -> Row:
        row = {}
        for name, kind, check in _checks(table):
            row[name] = value = given.get(name)
            if value is None or kind is None:
                continue
            row[name] = value = (
                b64decode(value) if kind is bytes else float(value) if kind is float else value
            )
            if not isinstance(value, kind) or (kind is str and "\0" in str(value)):
                raise TypeError(f"{table.name}.{name} is no {kind.__name__}")
            if check:
                check(value)
        if table is version and row["format"] not in self._formats:
            raise ValueError("a version has an unknown format")
        return row

    def _placed(self, table: Table, row: Row) -> Row:
        for name, target in _moves(table):
            if row[name] is not None:
                row[name] = self._ids[target][row[name]] if target else row[name] + self._offset
        if row.get("calls"):  # a cached reply may have been another knowledge base's
            row["calls"] = [self._ids["call"][id] for id in row["calls"] if id in self._ids["call"]]
        if "builds_on" in row:
            row["builds_on"] = [self._ids["node"][id] for id in row["builds_on"]]
        if "payload" in row:
            row |= {"payload": self._payload(row["payload"]), "tenant_id": self._base.tenant_id, "due_at": 0}
            row["state"] = FAILED if row["state"] == FAILED else WAITING
        return row | {name: value for name, value in self._given.items() if name in table.c}

    def _payload(self, payload: Row) -> Row:
        nodes, passages = self._ids["node"], self._ids["passage"]
        moves: dict[str, Callable[[Any], object]] = {
            "chunk": self._ids["chunk"].__getitem__,
            "index": bool,
            "passages": lambda ids: [passages[id] for id in ids if id in passages],
            "nodes": lambda ids: [nodes[id] for id in ids],
            "pairs": lambda pairs: [(nodes[a], nodes[b]) for a, b in pairs],
            "up_to": lambda position: position + self._offset,
        }
        return {key: moves[key](value) for key, value in dict(payload).items()}


@cache
def _columns(table: Table) -> list[Column[Any]]:
    return [column for column in table.c if _LEFT_BEHIND.isdisjoint((column.name, str(column)))]


@cache
def _checks(table: Table) -> list[tuple[str, type | None, Callable[[Any], object] | None]]:
    """Each column's name, its type unless it is JSON, and what must accept its values."""
    return [
        (one.name, None if isinstance(one.type, JSON) else one.type.python_type, _CHOICES.get(str(one)))
        for one in _columns(table)
    ]


@cache
def _moves(table: Table) -> list[tuple[str, str | None]]:
    """The columns that hold another table's ids, with its name, and those that hold positions."""
    columns = [one for one in _columns(table) if one is not node.c.leader_id]
    pointing = [(one.name, key.column.table.name) for one in columns for key in one.foreign_keys]
    return [*pointing, *((one.name, None) for one in columns if str(one) in _POSITIONS)]


def _owned(table: Table, kb_id: int) -> ColumnElement[bool]:
    if table is kb:
        return kb.c.id == kb_id
    if "kb_id" in table.c:
        return table.c.kb_id == kb_id
    parent = next(p for p in (version, document, node) if f"{p.name}_id" in table.c)
    return table.c[f"{parent.name}_id"].in_(select(parent.c.id).where(_owned(parent, kb_id)))
