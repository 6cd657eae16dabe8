"""Train the built-in judge on the candidates that serving would find among people's questions.

Translations are the same. Questions on one paragraph are related, and those on different ones are not.
Few near misses occur by themselves, so each translation also gives some: a word or the answer is exchanged.
"""

import logging
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import torch
from pydantic import AliasChoices, Field

from knowtree.documents import records
from knowtree.knowledge.guards import across_languages, overrule
from knowtree.knowledge.neighbours import NEAREST
from knowtree.models.builtin import weights
from knowtree.models.builtin.judge import WORTH_JUDGING
from knowtree.models.builtin.networks import PairNetwork
from knowtree.models.builtin.pairing import COMMON, FEATURES, PER_SIDE, Pairing
from knowtree.models.builtin.picker import kind_of
from knowtree.models.builtin.wording import wording
from knowtree.models.builtin.words import tagged
from knowtree.models.embedder import Embedder
from knowtree.shared.batches import batches
from knowtree.shared.errors import BadDocument
from knowtree.shared.text import has_han
from knowtree.shared.types import Candidate, Node, Relation
from knowtree.training.builtin.fitting import fit
from knowtree.training.labelled import LabelledPair, Paragraph, fields_of, lines
from knowtree.training.record import Record, fingerprints
from knowtree.training.runs import SEED

RATE, BATCH, EPOCHS = 3e-3, 64, 15
ASIDE = 3  # every third document
PARAGRAPHS = 500  # of each file

log = logging.getLogger(__name__)


class _Parallel(records.Record):
    """Lines with one id are translations of each other."""

    id: str
    document: str = Field(validation_alias=AliasChoices("document", "doc"))
    paragraph: str
    question: records.Text
    answers: list[records.Text] = Field(min_length=1)


@dataclass(frozen=True)
class _Card:
    node: Node
    document: str
    paragraph: str
    id: str = ""


@dataclass(frozen=True)
class _Pair:
    """None is not known."""

    a: Node
    b: Node
    related: bool | None
    question: bool | None = None
    answer: bool | None = None


def train(files: Sequence[Path], out: Path, steps: int | None = None) -> Record:
    encoder = Embedder(weights.ENCODER)
    pairing, sides = Pairing(encoder, out), _pairs(files, encoder)
    if not sides[0]:
        raise BadDocument("the files hold no pairs to learn from")
    (rows, labels), aside = (_features(side, pairing, encoder) for side in sides)

    def loss(some: torch.Tensor) -> torch.Tensor:
        known = ~labels[some].isnan()
        return torch.nn.functional.binary_cross_entropy_with_logits(
            network(rows[some])[known], labels[some][known]
        )

    torch.manual_seed(SEED)
    network = PairNetwork(COMMON, PER_SIDE)
    network.standardise(rows)
    groups = torch.split(torch.randperm(len(rows)), BATCH)
    steps = steps or EPOCHS * len(groups)
    fit(network, groups, loss, RATE, steps)
    weights.save(network, out)
    return Record(
        task="judge",
        base=weights.ENCODER,
        data=fingerprints(files),
        counts={"pairs": len(sides[0]), "kept aside": len(sides[1]), "steps": steps},
        settings={"rate": RATE, "batch": BATCH},
        scores={"after": _scores(network, *aside)},
    ).save(out)


def kept_aside(documents: Sequence[str]) -> set[str]:
    return set(sorted(set(documents))[ASIDE - 1 :: ASIDE])


def _pairs(files: Sequence[Path], encoder: Embedder) -> tuple[list[_Pair], list[_Pair]]:
    """To learn from, and to score on."""
    sides: tuple[list[_Pair], list[_Pair]] = ([], [])
    parallel: list[_Card] = []
    collections = [parallel]
    for path in files:
        fields = fields_of(path)
        if "a" in fields:
            for n, one in enumerate(one for one in lines(path, LabelledPair) if one.relation):
                a, b = one.nodes
                translated = (one.relation is Relation.SAME and across_languages(a, b)) or None
                pair = _Pair(a, b, one.relation is not Relation.NONE, translated, translated)
                sides[n % ASIDE == ASIDE - 1].append(pair)
        elif "qas" in fields:
            collections.append(list(_of_paragraphs(path)))
        else:
            parallel += (
                _Card(Node(one.question, one.answers[0]), one.document, one.paragraph, one.id)
                for one in lines(path, _Parallel)
            )
    for cards in collections:
        aside = kept_aside([card.document for card in cards])
        for n, side in enumerate(sides):
            own = [card for card in cards if (card.document in aside) == n]
            side += [*_neighbours(own, encoder), *_translations(own)] if own else []
    return sides


def _of_paragraphs(path: Path) -> Iterator[_Card]:
    for number, one in zip(range(PARAGRAPHS), lines(path, Paragraph), strict=False):
        yield from (_Card(Node(qa.question, qa.answer), one.title, str(number)) for qa in one.qas)


def _neighbours(cards: Sequence[_Card], encoder: Embedder) -> Iterator[_Pair]:
    """Two questions with one answer may or may not be the same, so nothing is learned from them."""
    vectors = np.array(encoder.remember([card.node.statement for card in cards]))
    answers = defaultdict(set)
    for card in cards:
        answers[card.id or card].add(card.node.answer.casefold())
    chinese, found = np.array([has_han(card.node.question) for card in cards]), set()
    for n, vector in enumerate(vectors):
        for language in (chinese, ~chinese):
            cosines = np.where(language, vectors @ vector, -1)
            nearest = np.argsort(-cosines)[: NEAREST + 1]
            found |= {(min(n, m), max(n, m)) for m in nearest if cosines[m] >= WORTH_JUDGING}
    for a, b in ((cards[n], cards[m]) for n, m in sorted(found)):
        if not answers[a.id or a] & answers[b.id or b]:
            together = (a.document, a.paragraph) == (b.document, b.paragraph)
            translated = False if across_languages(a.node, b.node) else None
            yield _Pair(a.node, b.node, together, translated, translated)


def _translations(cards: Sequence[_Card]) -> Iterator[_Pair]:
    chance, by_id = random.Random(SEED), defaultdict(list)
    fellows: dict[tuple[str, bool], list[Node]] = defaultdict(list)
    for card in cards:
        by_id[card.id].append(card)
        fellows[card.document, has_han(card.node.question)].append(card.node)
    for a, b in (pair for pair in by_id.values() if len(pair) == 2 and pair[0].id):
        if across_languages(a.node, b.node):
            yield from [_Pair(a.node, b.node, None, True, True)] * 3  # so that near misses do not drown them
            for one, other in ((a.node, b.node), (b.node, a.node)):
                for miss in _near_misses(one, fellows[a.document, has_han(one.question)], chance):
                    if overrule(miss, other, Relation.SAME) is Relation.SAME:  # the guards catch the others
                        yield _Pair(
                            miss, other, None, miss.question == one.question, miss.answer == one.answer
                        )


def _near_misses(card: Node, fellows: Sequence[Node], chance: random.Random) -> Iterator[Node]:
    """Another word of the same part of speech, another answer of the same kind, another question."""
    alike = [
        one
        for one in fellows
        if kind_of(one.question) is kind_of(card.question) and one.answer != card.answer
    ]
    if alike:
        yield replace(card, answer=chance.choice(alike).answer)
        yield replace(card, question=chance.choice(alike).question)
    for field in ("question", "question", "answer"):
        text = getattr(card, field)
        if words := _content(text):
            word, tag = chance.choice(words)
            others = {
                w
                for one in fellows
                for w, t in _content(one.statement)
                if t == tag and w not in card.statement
            }
            if others:
                yield replace(card, **{field: text.replace(word, chance.choice(sorted(others)), 1)})


@cache
def _content(text: str) -> list[tuple[str, str]]:
    meaningful = set(wording(text).content.values())
    words = tagged(text, "zh" if has_han(text) else "en")
    return [(word.text, word.tag) for word in words if word.text in meaningful and word.tag in "NPVGA"]


def _features(
    pairs: Sequence[_Pair], pairing: Pairing, encoder: Embedder
) -> tuple[torch.Tensor, torch.Tensor]:
    rows = [np.zeros((0, FEATURES), dtype=np.float32)]
    for n, some in enumerate(batches(pairs, 500)):
        log.info("compared %d of %d pairs", n * 500, len(pairs))
        encoder.remember([card.statement for one in some for card in (one.a, one.b)])
        candidates = [
            Candidate(one.a, one.b, encoder.cosine(one.a.statement, one.b.statement)) for one in some
        ]
        rows.append(pairing.features(candidates))
    labels = np.array([(one.related, one.question, one.answer) for one in pairs], dtype=np.float32)
    return torch.from_numpy(np.concatenate(rows)), torch.from_numpy(labels.reshape(-1, 3))


def _scores(network: PairNetwork, rows: torch.Tensor, labels: torch.Tensor) -> dict[str, float]:
    said, scores = network(rows) > 0, {}
    for n, head in enumerate(("related", "same question", "same answer")):
        right, known = said[:, n] == (labels[:, n] == 1), ~labels[:, n].isnan()
        for name, among in (("precision", said[:, n] & known), ("recall", labels[:, n] == 1)):
            if among.any():
                scores[f"{head} {name}"] = round(float(right[among].float().mean()), 3)
    return scores
