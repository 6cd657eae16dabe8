"""More ways for a sentence to stand alone than the rules try: resolved, cut up, or behind its neighbour."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

from knowtree.models.builtin.grounding import opens_leaning
from knowtree.models.builtin.references import Read, resolved
from knowtree.models.builtin.statements import (
    MAX_WORDS,
    Statement,
    has_loose_pronoun,
    is_clean,
    rest_of,
    standalone,
)
from knowtree.models.builtin.words import NAME, NOUN, PARTICIPLE, VERB, commonness
from knowtree.shared.text import SENTENCE_END, count_words

LONGEST = 52  # words, of a statement that cannot be had shorter
JOINTS = 10  # that are tried

_YEAR = re.compile(r"(?<![\d.,])(?:1\d|20)\d\d(?![\d%]|[.,]\d)")
_SUBORDINATE = re.compile(r"(?:In|If|When|While|Although|For|To|With|Given|As|After) ")
_FOREIGN = re.compile(r"《|\w[·•]\w|\b[A-Z]{2,}\b")  # names that the Chinese tagger misses
_GIVES_ITS_SUBJECT = re.compile(r"(?:由于|因为|随着)[^，他她它其这该]{6,}，$")
_REMARK = re.compile(r" ?[(（][^()（）]*[)）]")


@dataclass(frozen=True)
class Form:
    statement: Statement
    back: int = 0
    """How many sentences before its own it rests on."""
    start: int = 0
    """Where its own sentence begins in it."""

    @property
    def own(self) -> str:
        return self.statement.text[self.start :]


class Paragraph:
    """Takes its sentences in order."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self._before: list[Statement] = []
        self._back = 0

    def forms(self, whole: Statement) -> list[Form]:
        """None overlap."""
        forms, back = [Form(part) for part in _pieces(whole)], 0
        if not forms and (found := resolved(whole, self._before, self._read)):
            whole, back = found, 1 + self._back
            forms = [Form(part, back) for part in _pieces(whole)]
        if not forms and self._before:
            forms = list(self._behind_the_last(whole))
        self._before.append(whole)
        self._back = back
        return forms

    def _behind_the_last(self, whole: Statement) -> Iterator[Form]:
        last, cues = self._before[-1], whole.cues
        if (
            cues.pointing.search(whole.prose)
            or cues.narration.search(whole.prose)
            or not SENTENCE_END.search(whole.text)
        ):
            return
        lead = last.text + ("" if whole.language == "zh" else " ")
        emphasis = tuple((start + len(lead), end + len(lead)) for start, end in whole.emphasis)
        both = replace(whole, text=lead + whole.text, emphasis=emphasis)
        if (
            last.language == whole.language
            and _stands(last)
            and is_clean(whole)
            and is_clean(both, LONGEST)
            and anchors_in(both)
        ):
            yield Form(both, 1 + self._back, len(lead))


def _pieces(whole: Statement) -> list[Statement]:
    """The sentence; or if that will not do, the clauses of it that stand alone."""
    cues = whole.cues
    if not (SENTENCE_END.search(whole.text) or whole.leads_to_formula) or cues.narration.match(whole.prose):
        return []
    while (found := cues.sequel.match(whole.prose)) and (anchors_in(whole) or _is_general(whole, found)):
        whole = rest_of(whole, found.end())
    if count_words(whole.text) > MAX_WORDS:
        whole = _without_remarks(whole)
    if _stands(whole):
        return [whole]
    joints = list(islice(cues.joint.finditer(whole.prose), JOINTS))
    for found in reversed(joints):
        head = opening(whole, found.start())
        if head and _stands(head):
            rest = rest_of(whole, found.end())
            return [
                head,
                *(_pieces(rest) if _has_subject(rest) and not cues.governing.search(head.prose) else ()),
            ]
    for found in joints:
        rest, dropped = rest_of(whole, found.end()), whole.prose[: found.start()]
        if cues.governing.search(dropped) or _is_open(dropped):
            break
        if _has_subject(rest) and _stands(rest):
            return [rest]
    return list(standalone(whole))[:1]


def _is_open(prose: str) -> bool:
    return any(prose.count(left) > prose.count(right) for left, right in ("()", "（）", "“”", "《》", "[]"))


def _is_general(whole: Statement, opener: re.Match[str]) -> bool:
    """An example with no figure and no formula in it is seldom an invented one."""
    return bool(whole.cues.example.search(opener[0])) and not re.search(r"[\d$]", whole.text)


def _stands(statement: Statement) -> bool:
    """A faint link to its neighbours does no harm once the sentence has said what it is about."""
    prose, cues = statement.prose, statement.cues
    if not is_clean(statement, LONGEST) or opens_leaning(statement.text) or cues.pointing.search(prose):
        return False
    links = [
        *cues.leaning.finditer(prose),
        *(cues.pronoun.finditer(prose) if has_loose_pronoun(statement) else ()),
    ]
    if not links:
        return not has_loose_pronoun(statement)
    if any(_before_any_verb(statement, link) for link in links if link.re is cues.pronoun):
        return False
    lead, anchors = count_words(prose[: min(link.start() for link in links)]), anchors_in(statement)
    if any(_points_outside(statement, found) for found in cues.demonstrative.finditer(prose)):
        return lead >= 10 and anchors >= 2
    return lead >= 7 or (lead >= 2 and anchors >= 1) or (anchors >= 3 and not cues.pronoun.search(prose[:30]))


def _before_any_verb(statement: Statement, pronoun: re.Match[str]) -> bool:
    tags = {word.tag for word in statement.words if word.end <= pronoun.start()}
    owned = pronoun[0] in ("his", "her", "its", "their") and statement.words[0].tag == NAME
    named = pronoun[0] not in "他她" and _GIVES_ITS_SUBJECT.match(statement.prose[: pronoun.start()])
    return not (
        owned
        or named
        or (tags & {VERB, PARTICIPLE} and NAME in tags)
        or count_words(statement.prose[: pronoun.start()]) >= 12
    )


def _points_outside(statement: Statement, found: re.Match[str]) -> bool:
    """ "These drugs" does, unless the sentence has spoken of drugs."""
    noun = next((word for word in statement.words if word.end > found.end()), None)
    if noun is None or noun.tag not in "NPAG":
        return count_words(statement.prose[: found.start()]) < 7
    return noun.text.removesuffix("s") not in statement.text[: found.start()]


def anchors_in(statement: Statement) -> int:
    """Its names, and one more for a year."""
    names = [word for word in statement.words if word.tag == NAME and commonness(word.text) < 5]
    runs = sum(n == 0 or word.start > names[n - 1].end + 1 for n, word in enumerate(names))
    return (
        runs
        + bool(_YEAR.search(statement.prose))
        + bool(statement.language == "zh" and _FOREIGN.search(statement.prose))
    )


def _without_remarks(statement: Statement) -> Statement:
    text = statement.text
    for found in reversed(list(_REMARK.finditer(statement.prose))):
        if not statement.cues.exception.search(found[0]):
            text = text[: found.start()] + text[found.end() :]
    return replace(statement, text=text, emphasis=())


def opening(whole: Statement, end: int) -> Statement | None:
    """Up to a joint, if that is a statement by itself."""
    in_a_list = whole.prose[end] in ";；" and re.search("[:：]", whole.prose[:end])
    if in_a_list or whole.cues.exception.search(whole.prose, end):
        return None
    text = whole.text[:end].rstrip() + ("。" if whole.language == "zh" else ".")
    head = replace(whole, text=text, emphasis=tuple(span for span in whole.emphasis if span[1] < len(text)))
    prose, unfinished = head.prose[:-1], head.cues.unfinished
    if whole.language == "zh":
        last = re.split("[，；;]", prose)[-1]
        start, is_open = len(prose) - len(last), unfinished.search(last.strip()) or count_words(last) < 3
    else:
        start, is_open = prose.rfind(", ") if _SUBORDINATE.match(prose) else -1, None
    has_verb = any(word.tag in "VG" and word.start >= start for word in head.words)
    return head if has_verb and not _is_open(prose) and not is_open and not unfinished.search(prose) else None


def _has_subject(rest: Statement) -> bool:
    tags = [word.tag for word in rest.words]
    lead = tags[: tags.index(VERB)] if VERB in tags else []
    if any(word.text in ("which", "that", "who") for word in rest.words[: len(lead)]):
        return False  # the verb is a relative clause's
    if rest.language == "zh":
        return lead[:1] == [NAME] or "·" in rest.text[:6]
    return lead[:1] == [NAME] or (NOUN in lead and rest.text.startswith("The ") and "," not in rest.text[:40])
