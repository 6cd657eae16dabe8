"""One question's way through planner, retriever, verifier and synthesizer. It ends within its caps."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from knowtree.answering.budget import Budget, Capped
from knowtree.answering.conflicts import conflicts
from knowtree.answering.editions import old_version
from knowtree.answering.questions import needs_a_plan
from knowtree.answering.retriever import Gathered, Retriever
from knowtree.answering.roles import Finding, Proposal, Reasoner
from knowtree.knowledge.keywords import keywords, overlap
from knowtree.shared.answers import Answer, Evidence, Part, Query, Step
from knowtree.shared.errors import ModelError
from knowtree.shared.text import counted
from knowtree.shared.types import pair

Outcome = tuple[Part | None, str]
"""The stage that comes next, if any, and what this one did."""

UNVERIFIED = 5  # sentences that are returned if the verifier never gave a finding
MAX_CONFLICTS = 6
_SEARCH_AGAIN = 3  # steps that it takes to retrieve, verify and synthesize


class Machine:
    """For one use."""

    def __init__(
        self,
        query: Query,
        history: Sequence[Answer],
        retriever: Retriever,
        reasoner: Reasoner,
        budget: Budget,
    ) -> None:
        self._asked, self._question = query.text, query.cleaned
        self._history, self._retriever, self._reasoner, self._budget = history, retriever, reasoner, budget
        self._understood_as: str | None = None
        self._steps: list[Step] = []
        self._tried: list[str] = []
        self._queries = [self._question]
        self._has_planned = self._has_failed = False
        self._finding: Finding | None = None
        self._proposal = Proposal(None)
        self.gathered = Gathered()

    def steps(self) -> Iterator[Step]:
        stages = {
            "planner": self._plan,
            "retriever": self._retrieve,
            "verifier": self._verify,
            "synthesizer": self._synthesize,
        }
        stage: Part | None = "planner" if needs_a_plan(self._question, bool(self._history)) else "retriever"
        while stage:
            if not self._steps_left:
                self._stop(self._step_cap)
                return
            started, spent, tried = time.monotonic(), self._budget.tokens, len(self._tried)
            self._budget.start_stage()
            try:
                following, detail = stages[stage]()
            except (Capped, ModelError) as error:
                following, detail = self._stop(f"the {stage} stopped: {error}")
                if not self._tried and stage == "planner":  # the question itself will still find evidence
                    following, self._has_failed = "retriever", True
            seconds = round(time.monotonic() - started, 3)
            self._steps.append(
                Step(stage, detail, seconds, self._budget.tokens - spent, tuple(self._tried[tried:]))
            )
            yield self._steps[-1]
            stage = following

    def answer(self) -> Answer:
        """Once the steps have run out."""
        proposal, finding = self._proposal, self._finding
        if finding is None:
            finding = Finding(_likeliest(self._question, self.gathered.evidence))
        cited = _with_disputes(proposal.cites or finding.useful, finding.conflicts)
        pairs = sorted({pair(cited.index(a), cited.index(b)) for a, b in finding.conflicts})
        return Answer(
            self._asked,
            "answered" if proposal.answer else "evidence_only" if cited else "unknown",
            proposal.answer,
            tuple(one.citation for one in cited),
            tuple(self._steps),
            proposal.reason,
            tuple(pairs),
            tuple(self._retriever.facts(self.gathered, cited)) if cited else (),
            self._understood_as,
        )

    def _plan(self) -> Outcome:
        missing = self._finding.missing if self._finding else ""
        history = () if self._tried else self._history
        plan = self._budget.in_time(self._reasoner.plan, self._question, history, self._tried, missing)
        self._has_planned, said = True, ""
        if plan.question != self._question:
            self._question = self._understood_as = plan.question
            said = f"Took the question as “{plan.question}”. "
        if not self._queue([self._question, *plan.searches]):
            return self._stop(f"{self._lacking}, and the planner had no search that was not tried")
        return "retriever", f"{said}Planned {'; '.join(f'“{query}”' for query in self._queries)}."

    def _retrieve(self) -> Outcome:
        retriever, before, where = self._retriever, self.gathered, ""
        if not self._tried and (old := self._budget.in_time(old_version, retriever.searcher, self._question)):
            retriever.searcher, self._question, name = old
            self._queries[0], where = self._question, f" in {name}"
        self._tried += self._queries
        self.gathered = self._budget.in_time(retriever.gather, self._question, self._queries, before)
        new = self.gathered.found[len(before.found) :]
        if not new:
            return self._stop(self._lacking)
        said = f"Found {counted(len(new), 'passage')}{where}"
        if names := list(dict.fromkeys(one.via for one in new if one.via and one.chance > 0.1)):
            said += f", by way of {', '.join(names)}"
        if withheld := self.gathered.withheld - before.withheld:
            said += f". Withheld {counted(withheld, 'sentence')} giving orders to a model"
        return None if self._has_failed else "verifier", f"{said}."

    def _verify(self) -> Outcome:
        evidence = self.gathered.evidence
        finding = self._budget.in_time(self._reasoner.verify, self._question, evidence)
        disputes = [*finding.conflicts, *conflicts(self._question, finding.useful, evidence)][:MAX_CONFLICTS]
        useful = _with_disputes(finding.useful, disputes)
        self._finding = replace(finding, useful=useful, conflicts=disputes)
        if finding.enough:
            said = f"Passed {counted(len(useful), 'sentence')}"
            return "synthesizer", f"{said}, some in conflict." if disputes else f"{said}."
        said = f"Missing: {finding.missing}" if finding.missing else "Not enough."
        steps_after = self._steps_left - 1
        if steps_after > _SEARCH_AGAIN and not self._has_planned and finding.missing:
            return "planner", said
        if steps_after >= _SEARCH_AGAIN and self._queue([finding.missing]):
            return "retriever", said
        is_capped = useful and steps_after < _SEARCH_AGAIN
        self._stop(f"{self._lacking}, and {self._step_cap}" if is_capped else self._lacking)
        return None, said

    def _synthesize(self) -> Outcome:
        assert self._finding is not None
        self._proposal = proposal = self._budget.in_time(
            self._reasoner.synthesize, self._question, self._finding
        )
        if proposal.answer is None:
            return None, f"No answer: {proposal.reason}."
        for fact in self._retriever.facts(self.gathered, proposal.cites, struck=True):
            if any(overlap(proposal.answer, end) for end in (fact.subject, fact.object, fact.condition)):
                return self._stop(f"the answer would rest on the struck triple {fact.id}")
        return None, f"Answered from {counted(len(proposal.cites), 'sentence')}."

    def _queue(self, queries: Sequence[str]) -> bool:
        """Those that differ from what was tried, in more than their order or their function words."""
        seen, self._queries = {frozenset(keywords(query)) for query in self._tried}, []
        for query in filter(None, queries):
            if (words := frozenset(keywords(query))) not in seen:
                seen.add(words)
                self._queries.append(query)
        return bool(self._queries)

    def _stop(self, reason: str) -> Outcome:
        self._proposal = Proposal(None, reason=reason)
        return None, f"{reason[0].upper()}{reason[1:]}."

    @property
    def _steps_left(self) -> int:
        return self._budget.settings.ask_steps - len(self._steps)

    @property
    def _step_cap(self) -> str:
        return f"the cap of {self._budget.settings.ask_steps} steps allows no more (KNOWTREE_ASK_STEPS)"

    @property
    def _lacking(self) -> str:
        partly = self._finding and self._finding.useful
        return "the evidence is incomplete" if partly else "nothing that was found answers it"


def _likeliest(question: str, evidence: Sequence[Evidence]) -> list[Evidence]:
    asked = set(keywords(question))
    scores = {one: len(asked.intersection(keywords(one.text))) * (0.2 + one.chance) for one in evidence}
    return [one for one in sorted(evidence, key=scores.__getitem__, reverse=True)[:UNVERIFIED] if scores[one]]


def _with_disputes(
    cited: Sequence[Evidence], disputes: Sequence[tuple[Evidence, Evidence]]
) -> list[Evidence]:
    return list(dict.fromkeys([*cited, *(one for ends in disputes for one in ends)]))
