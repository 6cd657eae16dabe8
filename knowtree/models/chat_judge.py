"""Judging by a chat model."""

from collections.abc import Sequence
from dataclasses import dataclass

from knowtree.knowledge.guards import overrule
from knowtree.models.roles import Ask
from knowtree.prompts import judging
from knowtree.shared.errors import TooLong
from knowtree.shared.types import Candidate, Node, Relation


@dataclass(frozen=True)
class ChatJudge:
    ask: Ask
    batched: bool

    def judge(self, candidates: Sequence[Candidate]) -> list[Relation]:
        pairs = [(candidate.a, candidate.b) for candidate in candidates]
        first_look = self._batch(pairs) if self.batched else [None] * len(pairs)
        return [self._settle(a, b, seen) for (a, b), seen in zip(pairs, first_look, strict=True)]

    def _batch(self, pairs: Sequence[tuple[Node, Node]]) -> Sequence[Relation | None]:
        if len(pairs) < 2:
            return [None] * len(pairs)
        try:
            return self.ask(
                judging.batch_request(pairs), judging.BatchReply, lambda reply: reply.relations(len(pairs))
            )
        except TooLong:
            middle = len(pairs) // 2
            return [*self._batch(pairs[:middle]), *self._batch(pairs[middle:])]

    def _settle(self, a: Node, b: Node, seen: Relation | None) -> Relation:
        """`same` stands only if the guards allow it and the pair alone gets it in both orders."""
        if seen is Relation.CONFLICT:  # it alarms the user, so it is not taken from a batch either
            seen = None
        relation = overrule(a, b, seen or self._pair(a, b))
        for first, second in ((b, a), (a, b)) if seen else ((b, a),):
            if relation is Relation.SAME:
                relation = overrule(a, b, self._pair(first, second))
        return relation

    def _pair(self, a: Node, b: Node) -> Relation:
        return self.ask(judging.pair_request(a, b), judging.PairReply, lambda reply: reply.relation)
