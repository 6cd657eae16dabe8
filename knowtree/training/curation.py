"""Make a data set fit to learn from, whatever its source."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from knowtree.knowledge.topics import SMALL
from knowtree.models.builtin.naming import is_generic, section_name
from knowtree.shared.types import Draft
from knowtree.training.examples import ExtractExample, JudgeExample
from knowtree.training.runs import SEED


def with_sound_topics(example: ExtractExample) -> ExtractExample:
    """A topic called "Overview" takes its section's name, and a small one joins the nearest large one."""

    def named(draft: Draft) -> Draft:
        headings = example.chunk.sentences[draft.cites[0]].headings
        vague = not draft.topic or is_generic(draft.topic)
        return (
            replace(draft, topic=section_name(example.outline.title, headings) or draft.topic)
            if vague
            else draft
        )

    drafts = sorted(map(named, example.drafts), key=lambda draft: draft.cites[0])
    sizes = Counter(draft.topic for draft in drafts)
    settled = [draft for draft in drafts if sizes[draft.topic] > SMALL]

    def placed(draft: Draft) -> Draft:
        nearest = min(settled, key=lambda other: abs(other.cites[0] - draft.cites[0]), default=draft)
        return draft if sizes[draft.topic] > SMALL else replace(draft, topic=nearest.topic)

    return example.model_copy(update={"drafts": tuple(map(placed, drafts))})


def with_few_empty(examples: Sequence[ExtractExample], share: float) -> list[ExtractExample]:
    """A few teach that no cards is a valid reply. Many teach that it is the best one."""
    empty = [n for n, example in enumerate(examples) if not example.drafts]
    allowed = int((len(examples) - len(empty)) * share / (1 - share) + 1e-9)
    dropped = set(random.Random(SEED).sample(empty, max(0, len(empty) - allowed)))
    return [example for n, example in enumerate(examples) if n not in dropped]


def each_pair_once(examples: Iterable[JudgeExample]) -> list[JudgeExample]:
    """The last word on a pair stands."""
    return list({frozenset((example.a, example.b)): example for example in examples}.values())
