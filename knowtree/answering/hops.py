"""The passages to which one passage leads, by the names that they have in common."""

from collections.abc import Mapping
from enum import IntEnum
from math import sqrt

import numpy as np

from knowtree.answering.channels import Naming, Tokens
from knowtree.knowledge.index import Masked, Rows
from knowtree.knowledge.keywords import Field, hashed, is_function_word, tokens
from knowtree.shared.types import Passage

MAX_HOLDERS = 2000  # a name that more passages have leads nowhere
_STEM = 5  # letters by which "director" meets "directed"


class Link(IntEnum):
    NAMES = 0
    """The passage names the other's subject."""
    HINTS = 1
    """It does so in lower case, or as part of a longer name."""
    CUED = 2
    """The name that links them stands right beside words of the query."""
    NEAR = 3
    """Or within a sentence's length of them."""
    NAMED_BY = 4
    """The other names this one's subject."""
    SHARES = 5
    """The rarest name that both mention."""
    SHARES_ALL = 6
    RESEMBLES = 7
    """The words of the other's subject are in this one's names."""
    NEIGHBOURS = 8
    """Both are about one subject."""


class Hops:
    def __init__(self, index: Masked, passage: Passage, query: Tokens, shares: Mapping[str, float]) -> None:
        """`shares` are the weights of the query's keywords."""
        self.links = np.zeros((len(Link), len(index.visible)), np.float32)
        self._index, self._asked = index, set(query.normal)
        self._names: list[tuple[float, str, Rows]] = []
        self._text = Tokens(passage.text)
        own = {word for subject in passage.subjects for word in tokens(subject)}
        self._cues = {word[:_STEM]: share for word, share in shares.items() if word not in own}
        self._forward(names := {tokens(name) for name in passage.names})
        self._shared(passage, names)
        self._resembling(passage, own)

    def name_to(self, row: int) -> str | None:
        found = ((strength, name) for strength, name, rows in self._names if row in rows)
        return max(found, default=(0, None))[1]

    def _forward(self, names: set[tuple[str, ...]]) -> None:
        text = self._text
        for naming in text.namings(self._index, Field.SUBJECT):
            if len(naming.rows) > MAX_HOLDERS:
                continue
            words = tuple(text.normal[naming.start : naming.end])
            is_sure = naming.is_whole and text.looks_proper(naming) and (words in names or len(words) > 1)
            strength = self._novelty(words) / sqrt(len(naming.rows))
            self._link(Link.NAMES if is_sure else Link.HINTS, naming.rows, strength)
            self._cue(naming, strength if is_sure else strength / 2, text.spelling(naming))

    def _shared(self, passage: Passage, names: set[tuple[str, ...]]) -> None:
        text, index = self._text, self._index
        namings = text.namings(index, Field.NAME, {word for name in names for word in name})
        firsts = {tuple(text.normal[one.start : one.end]): one for one in reversed(namings) if one.is_whole}
        for words, naming in firsts.items():
            if 1 < len(naming.rows) <= MAX_HOLDERS:
                strength = (
                    self._rarity(naming.rows)
                    * self._novelty(words)
                    * (1 if text.looks_proper(naming) else 0.4)
                )
                self._link(Link.SHARES, naming.rows, strength)
                self.links[Link.SHARES_ALL, naming.rows] += strength / 3
                self._cue(naming, strength / 2, text.spelling(naming))
        ways = {
            hashed(field, *tokens(subject)): (link, subject)
            for subject in passage.subjects
            for field, link in ((Field.NAME, Link.NAMED_BY), (Field.SUBJECT, Link.NEIGHBOURS))
        }
        for key, (rows, _) in index.find(list(ways)).items():
            self._link(ways[key][0], rows, self._rarity(rows))
            self._names.append((self._rarity(rows) / 2, ways[key][1], rows))

    def _resembling(self, passage: Passage, own: set[str]) -> None:
        words = {word for name in passage.names if not name.islower() for word in tokens(name)} | own
        wanted = [
            hashed(Field.SUBJECT_WORD, word) for word in words - self._asked if not is_function_word(word)
        ]
        for rows, sizes in self._index.find(wanted).values():
            self.links[Link.RESEMBLES, rows] += self._rarity(rows) / sizes

    def _cue(self, naming: Naming, strength: float, spelling: str) -> None:
        words, cue = self._text.normal, 0.0
        for link, before, after in ((Link.CUED, 5, 3), (Link.NEAR, 18, 12)):
            around = (
                words[max(0, naming.start - before) : naming.start] + words[naming.end : naming.end + after]
            )
            cue = sqrt(sum(self._cues.get(stem, 0) for stem in {word[:_STEM] for word in around}))
            self._link(link, naming.rows, strength * cue)
        self._names.append((strength * (1 + cue), spelling, naming.rows))

    def _link(self, link: Link, rows: Rows, strength: float) -> None:
        self.links[link, rows] = np.maximum(self.links[link, rows], strength)

    def _novelty(self, words: tuple[str, ...]) -> float:
        """A name that the query has itself is no bridge."""
        return 0.2 if self._asked.issuperset(words) else 1.0

    def _rarity(self, rows: Rows) -> float:
        """1 for a name that two passages have, falling as more do."""
        return min(1.0, (2 / len(rows)) ** 0.4)
