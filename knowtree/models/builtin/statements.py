"""Find the part of a sentence that is true, and makes sense, away from its neighbours."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from knowtree.models.builtin.cues import Cues, cues_of
from knowtree.models.builtin.words import FORMULA, NAME, NOUN, VERB, Word, tagged
from knowtree.shared.markup import Reading
from knowtree.shared.text import MATH, SENTENCE_END, VERBATIM, count_words, mask

MIN_WORDS, EASY_WORDS, MAX_WORDS = 4, 28, 45

_ROLE = re.compile(r":\w+:")
_QUOTES_SOMEONE = re.compile(r'[(（]|["“「](?![^"”」，,]{1,16}["”」])')  # and not just a term
_NARROW_COMMA = re.compile(r"(?<!\d),|,(?!\d{3})")
_MARKUP = re.compile(
    r"https?://|www\.|\w@\w|[*|{}\\<>#~]|___|\]\(|\[\w*\]"  # addresses and markup
    r"|\.\.\.|…|[?？]|^\W*$"  # no statement
    r"|[\ufffd\x80-\x9f]|\b[^\W\daAI] [^\W\d] [^\W\d]\b"  # damaged text
)
_PAIRS = tuple(zip("(（[“「《", ")）]”」》", strict=True))
_CROSS_REFERENCE = re.compile(
    r" ?[(（][^()（）]*(?::\w+:|\b(?:see|Fig|Figure|Table|Section|et al)\b|[见如]图|参见|详见)[^()（）]*[)）]"
    r"| ?\[(?:\w+ needed|vague|update|who\?|when\?|更新|来源请求|需要\w{2,4})\]"  # a wiki editor's notes
)
# After these, what follows a colon is a claim, a myth or a case, and not the author's own word.
_SOMEONE_SAYS = re.compile(
    r"\b(?:if|when|not|no|never|sa(?:ys?|id)|claims?|argues?|myths?|mistakes?|wrong|false|misconceptions?|steps?)\b"
    r"|[说称问不若当误谣]|认为|表示|如果|步骤|期待",
    re.IGNORECASE,
)
_POINTER = re.compile(r"\b(?:this|these|such)\b|[这该]", re.IGNORECASE)
# "Such X that …" says for itself which X it means.
_RESTRICTED = re.compile(
    r"(?:such|these) (?:\w+ ){1,3}(?:that|which) |这[些种类][^，]{8,}的[^，]{1,6}称为", re.IGNORECASE
)
_ENGLISH_PRONOUNS = {"it", "its", "they", "their", "them", "he", "his", "him", "she", "her"}
_EMPTY_IT = re.compile(
    r"it (?:(?:is|can be|may be|becomes) (?:\w+ ){1,3}(?:to|that)|comes to)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Statement:
    text: str
    language: str
    emphasis: tuple[tuple[int, int], ...]
    follows: bool
    """It opened with "thus" or the like."""

    @property
    def cues(self) -> Cues:
        return cues_of(self.language)

    @cached_property
    def words(self) -> list[Word]:
        return tagged(self.text, self.language)

    @cached_property
    def prose(self) -> str:
        """The text with formulas and code blanked out between their marks, so that no cue matches in them."""
        hidden = VERBATIM.sub(lambda m: f"${'0' * (len(m[0]) - 2)}$", self.text)
        hidden = _NARROW_COMMA.sub("，", hidden) if self.language == "zh" else hidden
        return mask(hidden, _ROLE, "#")

    def names_at(self, start: int) -> bool:
        """Whether "is called" or the like comes just before."""
        return bool(self.cues.naming.search(self.prose, max(0, start - 40), start))

    @property
    def leads_to_formula(self) -> bool:
        return self.text.endswith("$$")

    @property
    def doubt(self) -> float:
        """How much better its blank must be, for the sentence to be worth a card."""
        chatty = len({found[0].lower() for found in self.cues.chatty.finditer(self.prose)})
        length = max(0.0, count_words(self.text) - EASY_WORDS) / 12
        return 0.6 * min(chatty, 3) + 0.8 * self.follows + length + 0.7 * self.bare_symbols

    @property
    def unsure(self) -> float:
        """The like, where a trained model chooses: one chatty word is no reason to pass a sentence over."""
        chatty = len({found[0].lower() for found in self.cues.chatty.finditer(self.prose)})
        return (
            0.2 * chatty
            + 0.2 * self.follows
            + 0.7 * self.bare_symbols
            + 0.5 * bool(self.cues.speaker.search(self.prose))
        )

    @property
    def bare_symbols(self) -> int:
        """Symbols used without a noun to say what they stand for."""
        named: set[str] = set()
        bare: set[str] = set()
        for before, word in zip([None, *self.words], self.words, strict=False):
            if (
                word.tag == FORMULA
                and word.text[0] == "$"
                and word.text[1] != "$"
                and re.search("[A-Za-z]", word.text)
            ):
                (named if before and before.tag in (NOUN, NAME) else bare).add(word.text)
        return len(bare - named)


def statement_of(reading: Reading, language: str) -> Statement:
    """The whole sentence, less its opener and its cross-references."""
    return _without_openers(_without_cross_references(reading), language)


def standalone(whole: Statement) -> Iterator[Statement]:
    """The sentence and those of its clauses that stand alone. The longest that is easy to read is first."""
    finished = SENTENCE_END.search(whole.text) or whole.leads_to_formula
    if finished and not whole.cues.narration.match(whole.prose):
        parts = list(filter(_stands_alone, _parts(whole)))
        yield from sorted(parts, key=lambda part: count_words(part.text) > EASY_WORDS)


def names_something(whole: Statement) -> Statement | None:
    """A sentence such as "This is called X": it leans on its context, but is too useful to lose."""
    leans_once = len(whole.cues.leaning.findall(whole.prose)) == 1
    if not (leans_once and _POINTER.search(whole.prose) and is_clean(whole)):
        return None
    first = next((word for word in whole.words if whole.names_at(word.start)), None)
    if first is None:
        return None
    emphasis = tuple(span for span in whole.emphasis if span[0] >= first.start)
    return replace(whole, emphasis=emphasis, follows=False)


def says_what_it_names(naming: Statement) -> bool:
    """Whether "this" points into the sentence itself: at its first clause, or at a clause that follows."""
    pointer = _POINTER.search(naming.prose)
    assert pointer is not None
    lead = naming.text[: pointer.start()].rstrip()
    has_clause = count_words(lead) >= 8 and lead.endswith((",", "，", "and", "calling", "call"))
    return (has_clause or bool(_RESTRICTED.match(naming.text, pointer.start()))) and not has_loose_pronoun(
        naming
    )


def after(previous: Reading, naming: Statement) -> Statement | None:
    """The naming sentence behind the one that it points at, if that one stands alone, whole."""
    before = next(standalone(statement_of(previous, naming.language)), None)
    if (
        before is None
        or before.text[-12:] != previous.text[-12:]
        or count_words(before.text + naming.text) > MAX_WORDS
    ):
        return None
    lead = before.text + ("" if naming.language == "zh" else " ")
    emphasis = tuple((start + len(lead), end + len(lead)) for start, end in naming.emphasis)
    return replace(naming, text=lead + naming.text, emphasis=emphasis)


def _without_cross_references(reading: Reading) -> Reading:
    text, emphasis = reading.text, reading.emphasis
    for found in reversed(list(_CROSS_REFERENCE.finditer(mask(text, MATH)))):
        start, end = found.span()
        text = text[:start] + text[end:]
        emphasis = tuple(
            (a, b) if b <= start else (a - end + start, b - end + start)
            for a, b in emphasis
            if b <= start or a >= end
        )
    return Reading(text, emphasis)


def _without_openers(reading: Reading, language: str) -> Statement:
    cues, text, follows = cues_of(language), reading.text.lstrip(), False
    while found := cues.opener.match(text) or cues.consequence.match(text):
        follows |= found.re == cues.consequence
        text = text[found.end() :]
    return rest_of(
        Statement(reading.text, language, reading.emphasis, follows), len(reading.text) - len(text)
    )


def _parts(whole: Statement) -> Iterator[Statement]:
    """The whole, then ever shorter openings of it, then what follows its colon."""
    yield whole
    cues, stop = whole.cues, "。" if whole.language == "zh" else "."
    for found in reversed(list(cues.aside.finditer(whole.prose))):
        head = whole.text[: found.start()].rstrip()
        emphasis = tuple(span for span in whole.emphasis if span[1] <= len(head))
        part = Statement(head + stop, whole.language, emphasis, whole.follows)
        main_clause = head.rfind(", ") if re.match(r"(?:In|If|When|For|To|With|Given|As) ", head) else -1
        has_verb = any(word.tag == VERB and word.start > main_clause for word in part.words)
        in_a_list = found[0][0] in ";；" and re.search("[:：]", head)
        if has_verb and not in_a_list and not cues.unfinished.search(head):
            yield part
    colon = re.fullmatch(r"([^:：;；]+(?:: |：|:(?!\d)))[^:：;；]+", whole.prose)
    if (
        colon
        and not whole.leads_to_formula
        and not (cues.example.search(colon[1]) or _SOMEONE_SAYS.search(colon[1]))
    ):
        yield replace(rest_of(whole, colon.end(1)), follows=True)


def rest_of(statement: Statement, cut: int) -> Statement:
    text = statement.text[cut:]
    if cut and statement.language != "zh" and text.split(" ")[0].islower():
        text = text[0].upper()[0] + text[1:]
    emphasis = tuple((start - cut, end - cut) for start, end in statement.emphasis if start >= cut)
    return replace(statement, text=text, emphasis=emphasis)


def _stands_alone(statement: Statement) -> bool:
    leans = statement.cues.leaning.search(statement.prose)
    return not leans and is_clean(statement) and not has_loose_pronoun(statement)


def is_clean(statement: Statement, most_words: int = MAX_WORDS) -> bool:
    """A whole sentence of prose about its subject, of a length to learn."""
    prose, cues = statement.prose, statement.cues
    if statement.language in ("en", "zh") and not any(
        word.tag in "VG" or word.text in ("为", "了", "着", "很", "最", "就是") for word in statement.words
    ):
        return False
    if not MIN_WORDS <= count_words(statement.text) <= most_words or _MARKUP.search(prose):
        return False
    starts_midway = prose[0] in ",.;:，。；、)）" or (
        statement.language != "zh" and prose.split(" ")[0].islower()
    )
    if (
        starts_midway
        or prose.count('"') % 2
        or any(prose.count(left) != prose.count(right) for left, right in _PAIRS)
    ):
        return False
    return (
        not cues.narration.search(prose) and not _QUOTES_SOMEONE.match(prose) and statement.bare_symbols <= 2
    )


def has_loose_pronoun(statement: Statement) -> bool:
    """A pronoun is safe only after a clause of this sentence that names something."""
    words = statement.words
    for n, word in enumerate(words):
        before = [other.tag for other in words[:n]]
        if statement.language == "zh":
            if re.fullmatch("[它他她]们?|其|其中", word.text) and not (
                VERB in before and {NOUN, NAME} & set(before)
            ):
                return True
            if word.text in ("他", "她", "他们") and NAME not in before:
                return True
        elif (
            statement.language == "en" and word.text.lower() in _ENGLISH_PRONOUNS and not word.text.isupper()
        ):
            if _EMPTY_IT.match(statement.text, word.start):
                continue
            owner_named = {NOUN, NAME} & set(before) and "," not in statement.prose[: word.start]
            if word.text in ("its", "their") and owner_named:
                continue
            personal = word.text.lower()[0] in "hs"
            subject_first = {NOUN, NAME} & set(before[: before.index(VERB)]) if VERB in before else set()
            if not subject_first or (personal and NAME not in subject_first):
                return True
    return False
