"""Choose the blank that makes a statement worth recalling, if there is one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from knowtree.knowledge.terms import stem, terms
from knowtree.models.builtin.cues import word_list
from knowtree.models.builtin.phrases import last_clause, noun_phrases, phrases, with_gloss
from knowtree.models.builtin.sorts import Phrase, Sort
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import commonness
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import BLANK, MATH, WORD, count_words

WORTH_A_CARD = 2.4

# One of many that would fit: nobody can recall which the author chose.
AFTER_EXAMPLE = re.compile(
    r"(?:such as|e\.g\.|including|like|for (?:example|instance)|例如|比如|诸如|(?<!假)如(?![果何]))"
    r"[^.;。；)）]{0,40}$"
)
IN_LIST = re.compile(
    r"(?:\b(?:and|or) (?:the |an? )?|[、和或与及])\0|\0(?:,? (?:and|or)\b|[、和或及等])|, \0,"
)
_SUBJECT_AND_VERB = re.compile("(O?[AGNPD]{0,4}[NP](?:OO?[AGNP]{0,3}[NP])?)O?(?:VO?G|VV?)(?=[^VG])")
_PREPOSITIONS = ("with", "to", "on", "of", "from", "in", "by", "at", "into", "through", "for", "as", "during")
_VAGUE = frozenset(map(stem, word_list("vague")))


def is_vague(word: str) -> bool:
    return stem(word) in _VAGUE


def normal(phrase: str) -> str:
    """The form in which two phrases count as one: stemmed, with no article or translation."""
    words = WORD.findall(re.sub(r"[(（].*?[)）]", "", phrase).lower())
    return " ".join(stem(word) for word in words if word not in ("a", "an", "the"))


@dataclass
class Vocabulary:
    """What a chunk shows about its own terms."""

    text: str
    """The chunk's sentences in `normal` form."""
    marked: set[str]
    """Terms that the author emphasised or put in a heading."""
    headline: set[str]
    """The rare words of its title and headings."""
    lower_case: set[str]
    asked: Counter[str] = field(default_factory=Counter)

    def count(self, phrase: str) -> int:
        return self.text.count(f" {phrase} ")


def best_blank(
    statement: Statement, vocabulary: Vocabulary, headings: Iterable[str], doubt: float
) -> tuple[str, str] | None:
    """A question and its answer. `doubt` is what the statement's surroundings count against it."""
    subject = [name for name in map(normal, headings) if name]
    candidates = list(phrases(statement))
    if not statement.leads_to_formula:
        candidates += [
            *_marked_terms(statement, vocabulary),
            *filter(None, _predicates(statement, vocabulary)),
        ]
    said = f" {normal(statement.text)} "
    if any(f" {name} " in said for name in subject):
        doubt -= 1.0  # it speaks of the very thing that its section is about
    elif any(f" {term} " in said for term in vocabulary.marked) or vocabulary.headline & terms(
        statement.text
    ):
        doubt -= 0.5
    scored = [
        (_worth(phrase, statement, vocabulary, subject), phrase)
        for phrase in candidates
        if is_fair(phrase, statement)
    ]
    worth, phrase = max(
        scored, key=lambda entry: (entry[0], entry[1].end, -entry[1].start), default=(0.0, None)
    )
    if phrase is None or worth - statement.doubt - doubt < WORTH_A_CARD:
        return None
    answer = statement.text[phrase.start : phrase.end]
    vocabulary.asked[normal(answer)] += 1
    if phrase.sort is Sort.FORMULA:
        answer = as_answer(answer)
    return statement.text[: phrase.start] + BLANK + statement.text[phrase.end :], answer


def as_answer(formula: str) -> str:
    """Inline, and without the punctuation of the sentence that it ended."""
    return f"${formula.strip('$').strip().rstrip('.,;，。').strip()}$"


def _marked_terms(statement: Statement, vocabulary: Vocabulary) -> Iterable[Phrase]:
    """Terms known from elsewhere in the chunk, which the tagger may have cut differently."""
    words, nouns = statement.words, [(start, end) for start, end, _ in noun_phrases(statement)]
    for n, first in enumerate(words):
        if not first.text.isalnum() or first.text.lower() in ("a", "an", "the"):
            continue
        for last in words[n : n + 5]:
            start, end = first.start, last.end
            if not last.text.isalnum() or normal(statement.text[start:end]) not in vocabulary.marked:
                continue
            within_longer = any(a <= start and end <= b and (a, b) != (start, end) for a, b in nouns)
            an_action = first.tag == "V" and first is not last and commonness(first.text) > 4.5
            if not within_longer and not an_action and (statement.language == "zh" or last.tag in "NPG"):
                yield Phrase(start, with_gloss(statement, end), Sort.TERM)


def _predicates(statement: Statement, vocabulary: Vocabulary) -> Iterable[Phrase | None]:
    """What the subject does: "Yeast produces ____". For a marked term, more of it may be asked."""
    cue = statement.cues.predicate.match(statement.prose)
    if cue and normal(cue["subject"]) in vocabulary.marked:
        yield last_clause(statement, cue.end(), Sort.COMPLEMENT, 14)
    words = statement.words
    found = _SUBJECT_AND_VERB.match("".join(word.tag for word in words))
    if statement.language != "en" or found is None or words[found.end() - 1].text in FUNCTION_WORDS["en"]:
        return
    subject, rest = words[: found.end(1)], words[found.end() :]
    if subject[0].tag == "O" and subject[0].text not in ("A", "An", "The", "Each", "Every", "Most", "Many"):
        return
    first = rest[1] if rest[0].text in _PREPOSITIONS and rest[1:] else rest[0]
    if (
        first.text in FUNCTION_WORDS["en"] - {"a", "an", "the", "whether", "how"}
        or not first.text[0].isalnum()
    ):
        return
    if normal(statement.text[: subject[-1].end]) in vocabulary.marked:
        yield last_clause(statement, first.start, Sort.COMPLEMENT, 14)
    elif not is_vague(subject[-1].text):
        yield last_clause(statement, first.start, Sort.OBJECT, 8)


def is_fair(phrase: Phrase, statement: Statement) -> bool:
    """The rest must say enough to ask with, and must not give the answer away."""
    answer = statement.text[phrase.start : phrase.end]
    before, after = statement.text[: phrase.start], statement.text[phrase.end :]
    rest = f" {normal(f'{before} {after}')} {normal(re.sub('[()（）]', ' ', f'{before} {after}'))} "
    inside_brackets = any(before.count(left) > before.count(right) for left, right in ("()", "（）", "《》"))
    if inside_brackets or len(terms(before + " " + after)) < 2 or count_words(before + after) < 3:
        return False
    if phrase.sort is Sort.FORMULA:  # the words before it must say what it is a formula for
        return any(
            commonness(word.text) < 4.5 and not is_vague(word.text)
            for word in statement.words
            if word.tag in "NPGA" or word.text.endswith("ed")
        )
    if MATH.fullmatch(answer):
        return answer not in before + after
    if len(answer) < 2 and not answer.isdigit():
        return False
    return bool(normal(answer)) and f" {normal(answer)} " not in rest


def _worth(phrase: Phrase, statement: Statement, vocabulary: Vocabulary, subject: Sequence[str]) -> float:
    answer = normal(statement.text[phrase.start : phrase.end])
    around = f"{statement.prose[: phrase.start]}\0{statement.prose[phrase.end :]}"
    worth: float = phrase.sort.value
    if phrase.sort in (Sort.TERM, Sort.NAME):
        worth += _specificity(phrase, statement, vocabulary, answer)
        worth -= 1.8 * bool(IN_LIST.search(around)) + 0.7 * vocabulary.asked[answer]
        own = terms(statement.text[phrase.start : phrase.end])
        worth -= 1.5 * len(own & terms(around)) / max(1, len(own))
    if any(f" {answer} " in f" {name} " for name in subject):  # the card hangs under this very word
        plain_to_see = count_words(statement.text[: phrase.start]) <= 4 or f" {answer} " in f" {subject[0]} "
        worth -= 5 if plain_to_see and phrase.sort is not Sort.INTRODUCED else 2.2
    if AFTER_EXAMPLE.search(statement.prose, max(0, phrase.start - 50), phrase.start):
        worth -= 2.5
    return worth + 0.4 * (count_words(statement.text[phrase.end :]) == 0)


def _ends_clause(phrase: Phrase, statement: Statement) -> bool:
    return (
        statement.language == "zh"
        and phrase.end - phrase.start > 2
        and statement.text[phrase.end :][:1] in "。，"
    )


def _is_fragment(phrase: Phrase, statement: Statement) -> bool:
    """Chinese has no spaces, and its tagger takes many parts of a compound for verbs."""
    if statement.language != "zh":
        return False
    if statement.text[phrase.start] in "化性型式" and phrase.start:  # the ending of the word before
        return True
    touching = [word for word in statement.words if phrase.start == word.end or phrase.end == word.start]
    content = [
        word
        for word in touching
        if (word.text.isalpha() or word.text == "-") and word.text not in FUNCTION_WORDS["zh"]
    ]
    return any(
        word.tag in "NP" or commonness(word.text) < 4.4 or word.text in "化性型式共非负" for word in content
    )


def _specificity(phrase: Phrase, statement: Statement, vocabulary: Vocabulary, answer: str) -> float:
    words = [
        word for word in statement.words if phrase.start <= word.start < phrase.end and word.text[0].isalnum()
    ]
    if not words:
        return 0.0
    if phrase.sort is Sort.NAME:
        return 0.4 * (len(words) > 1) - 0.5 * (phrase.start == 0)
    vague = is_vague(words[-1].text)
    rarity = min(2.0, max(0.0, 4.9 - min(commonness(word.text) for word in words)))
    recurrence = min(vocabulary.count(answer) - 1, 2) * (0.55 if len(words) > 1 else 0.15)
    marked = 1.6 * (answer in vocabulary.marked)
    if _is_fragment(phrase, statement) or not (
        marked or recurrence or statement.language == "en" or _ends_clause(phrase, statement)
    ):
        return -2.0
    rarity *= (
        1 if marked or recurrence else 0.7 if len(words) > 1 else 0.3
    )  # a rare word used once is more often style than subject
    return (
        rarity
        + recurrence
        + marked
        + (0.5 if 1 < len(words) <= 3 else 0 if marked else -0.25)
        - (2.0 if len(words) == 1 else 0.9) * vague
    )
