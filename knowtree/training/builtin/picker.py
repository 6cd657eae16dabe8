"""Train the picker on the spans that people asked for, and on the sentences that they passed over."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from knowtree.models.builtin import weights
from knowtree.models.builtin.networks import WIDEST, SpanNetwork
from knowtree.models.builtin.picker import INPUTS, LAYERS, Wh, as_read, kind_of
from knowtree.models.embedder import Embedder, Tokens
from knowtree.shared.batches import batches
from knowtree.shared.errors import BadDocument
from knowtree.training.builtin.fitting import fit
from knowtree.training.labelled import Labelled, labelled_sentences
from knowtree.training.record import Record, fingerprints, kept_aside
from knowtree.training.runs import SEED

RATE, BATCH, EPOCHS = 2e-3, 32, 3
ASIDE = 0.04
PASSED_OVER = 0.4  # the share of unasked sentences that is learned from
WELL_ASKED = 3  # in a paragraph with fewer questions, that a sentence has none says nothing

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Example:
    language: str
    states: torch.Tensor
    spans: list[tuple[int, int, Wh]]
    """Each answer's first token, its width less one, and its kind."""


def train(files: Sequence[Path], out: Path, steps: int | None = None) -> Record:
    sentences = list(labelled_sentences(files))
    questions = Counter(sentence.paragraph for sentence in sentences for _ in sentence.asked)
    sentences = [
        s
        for s in sentences
        if s.asked or (questions[s.paragraph] >= WELL_ASKED and kept_aside(s.text, PASSED_OVER))
    ]
    sides: tuple[list[_Example], ...] = ([], [])
    for sentence, example in _encoded(sentences):
        sides[kept_aside(sentence.title, ASIDE)].append(example)
    if not any(example.spans for example in sides[0]):
        raise BadDocument("the files hold no question whose answer is in its paragraph")

    torch.manual_seed(SEED)
    network = SpanNetwork(INPUTS, len(Wh)).eval()
    before = _scores(network, sides[1])
    groups = list(batches(sorted(sides[0], key=lambda example: len(example.states)), BATCH))
    steps = steps or EPOCHS * len(groups)
    fit(network, groups, lambda batch: _loss(network, batch), RATE, steps)
    weights.save(network, out)
    return Record(
        task="picker",
        base=weights.ENCODER,
        data=fingerprints(files),
        counts={"sentences": len(sides[0]), "kept aside": len(sides[1]), "steps": steps},
        settings={"rate": RATE, "batch": BATCH, "layers": LAYERS},
        scores={"before": before, "after": _scores(network, sides[1])},
    ).save(out)


def _encoded(sentences: Sequence[Labelled]) -> Iterator[tuple[Labelled, _Example]]:
    encoder = Embedder(weights.ENCODER)
    for n, some in enumerate(batches(sentences, 2000)):
        log.info("read %d of %d sentences", n * 2000, len(sentences))
        texts = [as_read(sentence.text)[0] for sentence in some]
        for sentence, tokens in zip(some, encoder.tokens(texts, LAYERS), strict=True):
            spans = list(_spans(sentence, tokens))
            if tokens.offsets and bool(spans) == bool(sentence.asked):
                yield sentence, _Example(sentence.language, torch.from_numpy(tokens.states).half(), spans)


def _spans(sentence: Labelled, tokens: Tokens) -> Iterator[tuple[int, int, Wh]]:
    places = as_read(sentence.text)[1]
    for asked in sentence.asked:
        inside = [
            n
            for n, (start, end) in enumerate(tokens.offsets)
            if places[start][0] < asked.end and asked.start < places[end - 1][1]
        ]
        if 0 < len(inside) <= WIDEST:
            yield inside[0], len(inside) - 1, kind_of(asked.question)


def _loss(network: SpanNetwork, batch: Sequence[_Example]) -> torch.Tensor:
    spans, unasked, kinds = network([example.states for example in batch])
    answers = [(n, *span) for n, example in enumerate(batch) for span in example.spans]
    row, first, width, kind = torch.tensor(answers, dtype=torch.long).view(-1, 4).T
    passed_over = torch.tensor([not example.spans for example in batch])
    total = spans[row, first, width].sum() + kinds[row, first, width, kind].sum() + unasked[passed_over].sum()
    return torch.as_tensor(-total / len(batch))


def _scores(network: SpanNetwork, examples: Sequence[_Example]) -> dict[str, float]:
    """How often the likeliest span is exactly one that was asked for, and how often the kind is right."""
    hits: dict[str, list[bool]] = {}
    for batch in batches([example for example in examples if example.spans], BATCH):
        with torch.inference_mode():
            spans, _, kinds = network([example.states for example in batch])
        for n, example in enumerate(batch):
            best = divmod(int(spans[n].argmax()), WIDEST)
            hits.setdefault(f"{example.language or 'other'} span", []).append(
                best in [s[:2] for s in example.spans]
            )
            hits.setdefault(f"{example.language or 'other'} kind", []).extend(
                int(kinds[n, first, width].argmax()) == kind for first, width, kind in example.spans
            )
    return {name: round(sum(found) / len(found), 3) for name, found in sorted(hits.items())}
