"""Questions and answers that were asked under a conversation's name. Only their asker reads them."""

import time
from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, delete, func, insert, select, update

from knowtree.shared.answers import Answer, Feedback
from knowtree.shared.changes import Conversation
from knowtree.shared.errors import NotFound
from knowtree.store.database import Transaction
from knowtree.store.tables import exchange

ANSWERS = TypeAdapter(Answer)


@dataclass(frozen=True)
class Conversations:
    transaction: Transaction
    kb_id: int
    asker: str

    def add(self, name: str, answer: Answer, documents: Collection[str]) -> None:
        own = {"kb_id": self.kb_id, "asker": self.asker, "conversation": name, "created_at": time.time()}
        said = {"answer": ANSWERS.dump_json(answer).decode(), "documents": sorted(documents)}
        self.transaction.execute(insert(exchange).values(own | said))

    def answers(self, name: str, last: int | None = None) -> list[Answer]:
        query = select(exchange.c.answer).where(self._own, exchange.c.conversation == name)
        found = self.transaction.scalars(query.order_by(exchange.c.id.desc()).limit(last)).all()
        return [ANSWERS.validate_json(answer) for answer in reversed(found)]

    def rate(self, name: str, number: int, feedback: Feedback) -> Answer:
        """Returns the answer as it was. They are numbered from 1."""
        query = select(exchange.c.id, exchange.c.answer).where(self._own, exchange.c.conversation == name)
        row = self.transaction.execute(query.order_by(exchange.c.id).offset(number - 1).limit(1)).first()
        if row is None:
            raise NotFound(f"you have no conversation called {name} with an answer {number}")
        answer = ANSWERS.validate_json(row.answer)
        rated = ANSWERS.dump_json(replace(answer, feedback=feedback)).decode()
        self.transaction.execute(update(exchange).where(exchange.c.id == row.id).values(answer=rated))
        return answer

    def listed(self, after: str, limit: int) -> list[Conversation]:
        name = exchange.c.conversation
        query = select(name, func.count(), func.max(exchange.c.created_at)).where(self._own, name > after)
        rows = self.transaction.execute(query.group_by(name).order_by(name).limit(limit))
        return [Conversation(name, count, datetime.fromtimestamp(at, UTC)) for name, count, at in rows]

    def delete(self, name: str) -> None:
        self.transaction.execute(delete(exchange).where(self._own, exchange.c.conversation == name))

    @property
    def _own(self) -> ColumnElement[bool]:
        return (exchange.c.kb_id == self.kb_id) & (exchange.c.asker == self.asker)


def forget(transaction: Transaction, kb_id: int, document: str) -> None:
    """A conversation ends before the first answer that drew on it, since later questions may repeat that."""
    rows = select(*exchange.c["id", "asker", "conversation", "documents"]).where(exchange.c.kb_id == kb_id)
    firsts: dict[tuple[str, str], int] = {}
    for id, asker, name, documents in transaction.execute(rows.order_by(exchange.c.id)):
        if document in documents:
            firsts.setdefault((asker, name), id)
    for (asker, name), id in firsts.items():
        own = (exchange.c.kb_id == kb_id, exchange.c.asker == asker, exchange.c.conversation == name)
        transaction.execute(delete(exchange).where(*own, exchange.c.id >= id))
