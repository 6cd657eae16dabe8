"""Topics for built-in cards: the author's headings, and key terms where a heading covers too much."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from knowtree.models.builtin.blanks import is_vague, normal
from knowtree.models.builtin.cues import word_list
from knowtree.models.builtin.phrases import noun_phrases
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import commonness
from knowtree.shared.markup import plain
from knowtree.shared.text import WORD, punctuation_for, shorten
from knowtree.shared.types import Chunk, Draft

LARGE_TOPIC = 14
SHORTEST_RUN = 6

SUMMARY = re.compile(r"summary|key points|takeaways|小结|总结|要点", re.IGNORECASE)
_NUMBERING = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*\.? |第.{1,4}[章节编] ?|[一二三四五六七八九十\d]{1,2}、)")


def name_topics(drafts: Sequence[Draft], chunk: Chunk, title: str, language: str) -> Iterator[Draft]:
    for headings, group in groupby(drafts, lambda draft: chunk.sentences[draft.cites[0]].headings):
        section = list(group)
        name = section_name(title, headings)
        runs = _runs(section, chunk) if len(section) > LARGE_TOPIC else [section]
        taken = {name, title}
        for run in runs:
            term = _key_term(run, chunk, language, taken) if len(runs) > 1 else None
            taken.add(term or name)
            yield from (replace(draft, topic=_joined(name, term) if term else name) for draft in run)


def section_name(title: str, headings: Sequence[str]) -> str:
    """ "History" says nothing by itself, and would merge with every other. A summary is of its subject."""
    path = [title, *(_NUMBERING.sub("", heading) or heading for heading in headings)]
    if len(path) == 1 or not is_generic(path[-1]):
        return path[-1]
    subject = next((heading for heading in reversed(path[:-1]) if not is_generic(heading)), path[0])
    return subject if SUMMARY.match(path[-1]) else _joined(subject, path[-1])


def is_generic(heading: str) -> bool:
    return heading.lower() in word_list("generic_headings")


def _joined(whole: str, part: str) -> str:
    return f"{shorten(whole, 60)}{punctuation_for(whole + part)[0]}{part}"


def _runs(section: Sequence[Draft], chunk: Chunk) -> list[list[Draft]]:
    """Whole paragraphs, joined until each run has enough cards."""
    runs = [[section[0]]]
    for n, draft in enumerate(section[1:], 1):
        between = chunk.sentences[runs[-1][-1].cites[0] + 1 : draft.cites[0] + 1]
        if any(s.opens for s in between) and min(len(runs[-1]), len(section) - n) >= SHORTEST_RUN:
            runs.append([])
        runs[-1].append(draft)
    return runs


def _key_term(run: Sequence[Draft], chunk: Chunk, language: str, taken: set[str]) -> str | None:
    """The phrase that recurs in these cards' sentences and is rarest in the language at large."""
    counts = Counter[str]()
    spelling: dict[str, str] = {}
    for sentence in chunk.sentences[run[0].cites[0] : run[-1].cites[0] + 1]:
        if sentence.kind in ("prose", "item"):
            text = plain(sentence.text)
            for start, end, _ in noun_phrases(Statement(text, language, (), follows=False)):
                spelling.setdefault(normal(text[start:end]), text[start:end])
                counts[normal(text[start:end])] += 1
    used = " ".join(map(normal, taken))

    def weight(term: str) -> float:
        words = [spelling[term]] if language == "zh" else WORD.findall(spelling[term])
        return counts[term] * (6 - max(2.5, min(map(commonness, words)))) * (1.5 if len(words) > 1 else 1)

    fresh = (
        term
        for term in counts
        if counts[term] > 1 and len(spelling[term]) > 1 and term not in used and not is_vague(spelling[term])
    )
    best = max(fresh, key=weight, default=None)
    return spelling[best] if best else None
