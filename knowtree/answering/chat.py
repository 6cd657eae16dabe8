"""Planning, verifying and synthesizing by a chat model. Nothing that it says is taken on trust."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

from knowtree.answering.questions import Wants, wants
from knowtree.answering.roles import MAX_SEARCHES, Finding, Plan, Proposal
from knowtree.knowledge.cleaning import LIST_NUMBER
from knowtree.knowledge.guards import is_yes_or_no
from knowtree.knowledge.keywords import CODE, keywords
from knowtree.knowledge.quantities import Quantity, quantities, unmatched
from knowtree.models.builtin.names import proper_names
from knowtree.models.roles import Ask
from knowtree.prompts import answering
from knowtree.shared.answers import MAX_QUERY, Answer, Evidence
from knowtree.shared.errors import BadReply, TooLong
from knowtree.shared.text import clean, count_words, has_han, shorten, unwrap

MAX_USEFUL = 20
MIN_EVIDENCE = 8  # sentences; more are halved if they do not fit the model
MAX_ANSWER = 4000  # characters


@dataclass(frozen=True)
class ChatReasoner:
    ask: Ask

    def warm_up(self, question: str) -> None:
        pass

    def plan(self, question: str, history: Sequence[Answer], tried: Sequence[str], missing: str) -> Plan:
        def accept(reply: answering.PlanReply) -> Plan:
            searches = [_line(search) for search in reply.searches[:MAX_SEARCHES]]
            return Plan(_line(reply.question) if history and reply.question.strip() else question, searches)

        return self.ask(
            answering.plan_request(question, history, tried, missing), answering.PlanReply, accept
        )

    def verify(self, question: str, evidence: Sequence[Evidence]) -> Finding:
        def accept(reply: answering.VerdictReply) -> Finding:
            pairs = [_cited(pair, evidence) for pair in reply.conflicts]
            conflicts = [(pair[0], pair[1]) for pair in pairs if len(pair) == 2]
            useful = _cited(reply.useful, evidence)[:MAX_USEFUL]
            return Finding(useful, reply.enough and bool(useful), _line(reply.missing), conflicts)

        try:
            return self.ask(answering.verify_request(question, evidence), answering.VerdictReply, accept)
        except TooLong:
            if len(evidence) < MIN_EVIDENCE:
                raise
        return self.verify(question, sorted(evidence, key=lambda one: -one.chance)[: len(evidence) // 2])

    def synthesize(self, question: str, finding: Finding) -> Proposal:
        def accept(reply: answering.AnswerReply) -> Proposal:
            if not (
                answer := re.sub(r" ?\[\d+(?:, ?\d+)*\](?=[ .,;。，\[]|$)", "", clean(reply.answer)).strip()
            ):
                return Proposal(None, reason="the model found no answer in the evidence")
            cites = _cited(reply.cites, finding.useful)
            if not cites or len(answer) > MAX_ANSWER or not is_borne_out(question, answer, cites):
                raise BadReply("its answer is not borne out by the sentences that it cites")
            return Proposal(answer, cites)

        return self.ask(answering.answer_request(question, finding.useful), answering.AnswerReply, accept)


def is_borne_out(question: str, answer: str, cites: Sequence[Evidence]) -> bool:
    """Its figures and names are the quotes' or the question's, and so is a fair share of its words."""
    source = " ".join(f"{one.citation.name} {one.citation.version} {one.heading} {one.text}" for one in cites)
    stated, known = quantities(CODE.sub(" ", f"{source}; {question}")), set(keywords(f"{source} {question}"))
    most = MAX_USEFUL if wants(question) is Wants.AMOUNT else -1
    figures = unmatched(quantities(CODE.sub(" ", LIST_NUMBER.sub(" ", answer))), stated)
    if not all(_follows(figure, stated, most) for figure in figures):
        return False
    if not all(known.issuperset(keywords(code)) for code in CODE.findall(answer)):
        return False
    if has_han(answer) != has_han(" ".join(one.text for one in cites)):  # a translation shares no more
        return True
    if any(known.isdisjoint(keywords(name)) for name in proper_names(answer) if not is_yes_or_no(name)):
        return False
    words = set(keywords(answer))
    is_terse = count_words(answer) <= 8 and (is_yes_or_no(answer) or bool(quantities(answer)))
    return is_terse or len(words & known) >= max(1, len(words) / 3)


def _follows(figure: Quantity, stated: Sequence[Quantity], most: int) -> bool:
    """A count of up to `most` things, or the sum or difference of two stated figures."""
    if figure.value is None:
        return False
    if figure.dimension is None and figure.value in range(most + 1):
        return True
    values = [(one.value, float(one.written), one.dimension) for one in stated[:50] if one.value is not None]
    return any(
        abs(a + sign * b - wanted) <= 1e-9 * abs(wanted)
        for first, second in permutations(values, 2)
        if first[2] == second[2]
        for a, b, wanted in (
            (first[0], second[0], figure.value),
            (first[1], second[1], float(figure.written)),
        )
        for sign in (1, -1)
    )


def _cited(numbers: Sequence[int], evidence: Sequence[Evidence]) -> list[Evidence]:
    if invented := [number for number in numbers if not 0 < number <= len(evidence)]:
        raise BadReply(f"it cites sentence {invented[0]}, which it was not given")
    return [evidence[number - 1] for number in dict.fromkeys(numbers)]


def _line(text: str) -> str:
    return shorten(unwrap(clean(text)), MAX_QUERY)
