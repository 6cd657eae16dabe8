"""Topics for built-in cards: the author's headings, and key terms where a heading covers too much."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from knowtree.models.builtin.blanks import is_vague, normal
from knowtree.models.builtin.phrases import noun_phrases
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import commonness
from knowtree.shared.markup import plain
from knowtree.shared.text import WORD, has_han, shorten
from knowtree.shared.types import Chunk, Draft

LARGE_TOPIC = 14
SHORTEST_RUN = 6

_NUMBERING = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})*\.? |第.{1,4}[章节编] ?|[一二三四五六七八九十\d]{1,2}、)")
_GENERIC = re.compile(
    r"(summary|discussion|summary and discussion|conclusions?|introduction|overview|background|abstract|basics|history|training|examples?"
    r"|applications?|properties|results|methods?|general|notes|features|usage|definitions?|motivation|the model|model|(?:concise )?implementation(?: from scratch)?|defining the model"
    r"|小结|总结|结论|讨论|引言|简介|概述|背景|摘要|历史|训练|示例|应用|性质|定义|方法|模型|定义模型|简洁实现|从零开始实现|一般说明)",
    re.IGNORECASE,
)


def name_topics(drafts: Sequence[Draft], chunk: Chunk, title: str, language: str) -> Iterator[Draft]:
    for headings, group in groupby(drafts, lambda draft: chunk.sentences[draft.cites[0]].headings):
        section = list(group)
        name = _section_name([title, *(_NUMBERING.sub("", heading) or heading for heading in headings)])
        runs = _runs(section, chunk) if len(section) > LARGE_TOPIC else [section]
        taken = {name, title}
        for run in runs:
            term = _key_term(run, chunk, language, taken) if len(runs) > 1 else None
            taken.add(term or name)
            yield from (replace(draft, topic=_joined(name, term) if term else name) for draft in run)


def _section_name(path: Sequence[str]) -> str:
    """ "Summary" says nothing by itself, and would merge with every other summary."""
    subject = next((heading for heading in reversed(path[:-1]) if not _GENERIC.fullmatch(heading)), path[0])
    return _joined(subject, path[-1]) if len(path) > 1 and _GENERIC.fullmatch(path[-1]) else path[-1]


def _joined(whole: str, part: str) -> str:
    return f"{shorten(whole, 40)}{'：' if has_han(whole + part) else ': '}{part}"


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
    counts, spelling = Counter[str](), {}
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
