"""Plant faults in each stage, and see which stage `explain` blames.

    python -m benchmarks.faults DOCUMENTS [QUESTIONS.jsonl]

The facts are people's questions that have a card in a clean run; without a file, that run's own cards.
"""

import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from knowtree import KnowledgeBase
from knowtree.documents import chunking, formats, sentences
from knowtree.evaluation import references
from knowtree.evaluation.cards import Grader
from knowtree.evaluation.explain.explainer import Explainer
from knowtree.evaluation.explain.links import why_linked
from knowtree.evaluation.explain.missing import why_missing
from knowtree.evaluation.replay import Replay
from knowtree.evaluation.reviewers import WordReviewer
from knowtree.models import hub
from knowtree.models.builtin.extractor import BuiltinExtractor
from knowtree.models.builtin.judge import BuiltinJudge
from knowtree.shared.types import Chunk, Node, Relation
from knowtree.workers import refd

Trial = tuple[str, str, str]
"""The stage of the fault, its kind, and the stage that was blamed."""


@dataclass(frozen=True)
class Fact:
    document: str
    node: Node
    sentence: str


@contextmanager
def built(documents: Path, *faults) -> Iterator[Explainer]:
    """The faults are there while the documents are added, and gone when they are explained."""
    with TemporaryDirectory() as home, KnowledgeBase(home=home, builtin_cards="blanks") as kb:
        with ExitStack() as stack:
            for fault in faults:
                stack.enter_context(fault)
            kb.add(documents)
        with closing(Replay(kb.settings)) as replay:
            yield Explainer(kb, Grader(WordReviewer(), replay.models.embedder), replay)


def after(owner, name, change):
    real = getattr(owner, name)
    return patch.object(owner, name, lambda *arguments: change(real(*arguments), *arguments))


def facts_of(clean: Explainer, questions: Path | None) -> list[Fact]:
    """Those that one sentence states, and only its card teaches."""
    tree = clean.shown.tree
    asked = references.read(questions, tree.documents) if questions else None
    found = {}
    for document in tree.documents:
        own = [
            card for card in tree.cards if card.sources[0].document == document.id and not card.merged_from
        ]
        cards = {clean.shown.wordings[card.id]: card.sources[0].quote for card in own}
        for node in asked.get(document.id, ()) if asked else cards:
            quotes = [cards[card] for card in clean.grader.covering(node, list(cards))]
            if len(quotes) == 1 and node.answer in quotes[0][10:] and not quotes[0].startswith("|"):
                found[quotes[0]] = Fact(document.id, node, quotes[0])
    return random.Random(0).sample(list(found.values()), len(found))


def reworded(facts: list[Fact], new):
    def change(parsed, *_):
        text = parsed.markdown
        for fact in facts:
            text = re.sub(r"\s+".join(map(re.escape, fact.sentence.split())), lambda _, f=fact: new(f), text)
        return replace(parsed, markdown=text)

    return after(formats, "parse", change)


def lost_facts(documents: Path, facts: list[Fact]) -> Iterator[Trial]:
    chosen = {fact.sentence: fact for fact in facts}

    def as_residue(found, *_):
        return found[0], [replace(one, kind="residue") if one.text in chosen else one for one in found[1]]

    def dropped(chunks, *_):
        return [Chunk(tuple(one for one in chunk.sentences if one.text not in chosen)) for chunk in chunks]

    def cut_through(chunks, *_):
        pieces = [[]]
        for one in (one for chunk in chunks for one in chunk.sentences):
            at = one.text.index(chosen[one.text].node.answer, 10) if one.text in chosen else len(one.text)
            pieces[-1].append(replace(one, text=one.text[:at].rstrip()))
            if one.text in chosen:
                pieces.append([replace(one, text=one.text[at:], opens=False)])
        return [Chunk(tuple(piece)) for piece in pieces]

    def skipped(extraction, _, outline, chunk):
        kept = [d for d in extraction.drafts if not any(chunk.sentences[n].text in chosen for n in d.cites)]
        return replace(extraction, drafts=tuple(kept))

    faults = {
        ("parsing", "a sentence lost"): reworded(facts, lambda fact: ""),
        ("parsing", "an answer garbled"): reworded(
            facts, lambda f: f.sentence.replace(f.node.answer, "rn1l 7O")
        ),
        ("parsing", "taken for residue"): after(sentences, "split", as_residue),
        ("chunking", "a sentence lost"): after(chunking, "cut", dropped),
        ("chunking", "cut through"): after(chunking, "cut", cut_through),
        ("extraction", "passed over"): after(BuiltinExtractor, "extract", skipped),
    }
    for (stage, kind), fault in faults.items():
        with built(documents, fault) as faulty:
            cards = [
                (card.sources[0].quote, faulty.shown.wordings[card.id]) for card in faulty.shown.tree.cards
            ]
            for fact in facts:  # half a sentence may still give its card, and then nothing is to blame
                if not any(
                    quote in fact.sentence and fact.node.answer in card.statement for quote, card in cards
                ):
                    yield stage, kind, why_missing(faulty, fact.document, fact.node).stage


def wrong_cards(documents: Path, clean: Explainer, most: int) -> Iterator[Trial]:
    def misread(parsed, *_):
        return replace(parsed, markdown=re.sub(r"\b[1-8](?=\d+\b)", "9", parsed.markdown))

    def mixed_up(extraction, *_):
        drafts = extraction.drafts
        moved = (replace(one, answer=drafts[n - 2].answer) for n, one in enumerate(drafts))
        return replace(extraction, drafts=tuple(moved))

    faults = {
        ("parsing", "a figure misread"): after(formats, "parse", misread),
        ("extraction", "another card's answer"): after(BuiltinExtractor, "extract", mixed_up),
    }
    for (stage, kind), fault in faults.items():
        with built(documents, fault) as faulty:
            new = [card.id for card in faulty.shown.tree.cards if card.id not in clean.shown.cards]
            yield from ((stage, kind, faulty.card(id).stage) for id in _some(new, most))


def wrong_edges(documents: Path, clean: Explainer, most: int) -> Iterator[Trial]:
    def turning(old, new):
        def change(said, _, candidates):
            pairs = zip(said, candidates, strict=True)
            return [new if one is old and pair.a.kind == "card" else one for one, pair in pairs]

        return [after(BuiltinJudge, "judge", change)]

    def links(explainer):
        return {(edge.a, edge.b) for edge in explainer.shown.tree.edges if edge.kind == "related"}

    narrowed = [patch.object(refd, "MIN_COSINE", 0.95), patch.object(refd, "REFERENCES", 0)]
    faults = {
        ("candidates", "too few"): narrowed,
        ("judging", "a link refused"): turning(Relation.RELATED, Relation.NONE),
        ("judging", "a link made up"): turning(Relation.NONE, Relation.RELATED),
    }
    for (stage, kind), planted in faults.items():
        with built(documents, *planted) as faulty:
            changed = [
                ends
                for ends in sorted(links(clean) ^ links(faulty))
                if set(ends) <= faulty.shown.cards.keys()
            ]
            yield from ((stage, kind, why_linked(faulty, *ends).stage) for ends in _some(changed, most))
    with built(documents, *turning(Relation.RELATED, Relation.SAME)) as faulty:
        merged = [card.id for card in faulty.shown.tree.cards if card.merged_from]
        new = [id for id in merged if not clean.shown.cards[id].merged_from]
        yield from (("judging", "a wrong merge", faulty.card(id).stage) for id in _some(new, most))


def trials(documents: Path, questions: Path | None = None, most: int = 25) -> Iterator[Trial]:
    with built(documents) as clean:
        yield from lost_facts(documents, facts_of(clean, questions)[:most])
        yield from wrong_cards(documents, clean, most)
        yield from wrong_edges(documents, clean, most)


def _some(items: list, most: int) -> list:
    return random.Random(0).sample(items, min(most, len(items)))


if __name__ == "__main__":
    hub.load = cache(hub.load)  # each of the dozen knowledge bases would load the models again
    results: dict[tuple[str, str], Counter[str]] = {}
    for stage, kind, blamed in trials(*map(Path, sys.argv[1:])):
        results.setdefault((stage, kind), Counter())[str(blamed)] += 1
    for (stage, kind), blamed in sorted(results.items()):
        print(f"{stage:<11} {kind:<22} {blamed[stage]} of {blamed.total()}  {dict(blamed)}")
