"""The built-in planner, verifier and synthesizer."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from knowtree.answering import questions
from knowtree.answering.builtin.absence import absent_from
from knowtree.answering.builtin.chain import SURE, Chain
from knowtree.answering.builtin.clues import Clue, Clues
from knowtree.answering.builtin.followups import standing_alone
from knowtree.answering.builtin.needs import Needs, spellings
from knowtree.answering.builtin.spans import cell_in, span_in
from knowtree.answering.conflicts import measure_apart
from knowtree.answering.questions import Wants
from knowtree.answering.roles import MAX_SEARCHES, Finding, Plan, Proposal
from knowtree.knowledge.keywords import keywords, overlap
from knowtree.models.builtin.words import tagged
from knowtree.models.lineup import Models
from knowtree.shared.answers import Answer, Evidence
from knowtree.shared.text import has_han

MARGIN, LEAD = 6.0, 3.0  # the reader's log-odds against no answer, and against any other


@dataclass(frozen=True)
class _Verified(Finding):
    chain: Chain | None = None
    needs: Needs | None = None


@dataclass(frozen=True)
class BuiltinReasoner:
    models: Models
    aliases: Callable[[str], Sequence[tuple[str, str]]]
    """Names in a question, each with another name for the same thing."""

    def warm_up(self, question: str) -> None:
        self.models.reranker.load()
        if not has_han(question):
            self.models.reader.load()

    def plan(self, question: str, history: Sequence[Answer], tried: Sequence[str], missing: str) -> Plan:
        """Search follows names by itself, so only separate questions get separate searches."""
        question = standing_alone(question, history[-1]) if history else question
        return Plan(question, [missing] if missing else questions.parts(question)[:MAX_SEARCHES])

    def verify(self, question: str, evidence: Sequence[Evidence]) -> Finding:
        if not evidence:
            return Finding()
        needs = Needs.of(question := self._as_documents_put_it(question, evidence))
        clues = Clues(needs, evidence, lambda texts: self.models.reranker.scores(question, texts))
        chain = Chain(clues)
        if missing := absent_from(clues, chain, self.models.embedder):
            return Finding(missing=missing)
        useful = [clue.evidence for clue in chain.links]
        if not chain.is_sure and clues.weight(chain.lacking) > 0.5:
            return Finding(useful, missing=_as_written(question, chain.lacking))
        return _Verified(
            useful, enough=True, conflicts=list(_disputes(clues, chain)), chain=chain, needs=needs
        )

    def synthesize(self, question: str, finding: Finding) -> Proposal:
        assert isinstance(finding, _Verified) and finding.chain and finding.needs
        if finding.conflicts:
            return Proposal(None, reason="the documents disagree")
        chain, needs = finding.chain, finding.needs
        in_prose = needs.wants in (Wants.STEPS, Wants.YES_OR_NO, Wants.REASON) or questions.compares(question)
        if in_prose or len(questions.parts(question)) > 1 or not (answer := self._extracted(needs, chain)):
            return Proposal(None, reason="no short answer can be picked out of it for sure")
        return Proposal(answer, finding.useful)

    def _extracted(self, needs: Needs, chain: Chain) -> str | None:
        """From a sentence that answers alone, if none that matches as well says otherwise."""
        is_whole = chain.anchor.near.issuperset(needs.concepts)
        if not chain.is_sure or (needs.gathers and len(chain.core) > 1) or (needs.hops and not is_whole):
            return None
        close = [clue for clue in chain.links if clue.score > chain.anchor.score - 1.5]
        first, *others = [self._span(needs, clue) for clue in close]
        agrees = first and all(other is None or overlap(first, other) for other in others)
        return first if agrees else None

    def _span(self, needs: Needs, clue: Clue) -> str | None:
        text = clue.evidence.text
        if clue.evidence.sentence.columns:
            return cell_in(needs, clue.evidence.sentence)
        if has_han(text) or has_han(needs.question):
            return span_in(needs, text) if has_han(text) and has_han(needs.question) else None
        span = self.models.reader.read(needs.question, text)
        found = text[span.start : span.end].strip(" ,.;:")
        is_new = not set(keywords(needs.question)).issuperset(keywords(found))
        return found if span.margin >= MARGIN and span.lead >= LEAD and is_new else None

    def _as_documents_put_it(self, question: str, evidence: Sequence[Evidence]) -> str:
        """A name that no sentence has gives way to its alias."""
        words = spellings(" ".join(one.text for one in evidence))
        for name, other in self.aliases(question):
            if not words.issuperset(keywords(name)) and words.issuperset(keywords(other)):
                question = re.sub(re.escape(name), other.replace("\\", r"\\"), question, flags=re.IGNORECASE)
        return question


def _disputes(clues: Clues, chain: Chain) -> Iterator[tuple[Evidence, Evidence]]:
    """Another document that surely answers too, with another measure: in any wording, and either language."""
    ours = chain.anchor.evidence
    names = (
        chain.anchor.near & {keyword for name in clues.needs.names for keyword in keywords(name)}
        or chain.anchor.near
    )
    for clue in clues.all if chain.anchor.relevance >= SURE else ():
        theirs = clue.evidence
        is_rival = clue.relevance >= SURE and theirs.citation.document != ours.citation.document
        if is_rival and clue.near >= names and measure_apart(ours.text, theirs.text):
            yield ours, theirs


def _as_written(question: str, concepts: frozenset[str]) -> str:
    words = (word.text for word in tagged(question, "zh" if has_han(question) else "en"))
    return " ".join(word for word in words if word in concepts or not concepts.isdisjoint(keywords(word)))
