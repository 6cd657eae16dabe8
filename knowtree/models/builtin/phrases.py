"""The stretches of a statement that could be left blank, each with what kind of thing it is."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from knowtree.models.builtin.figures import figures
from knowtree.models.builtin.sorts import Phrase, Sort
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import Word, commonness
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.text import count_words

MAX_FORMULA = 200

_GLOSS = re.compile(r" ?[(（][^()（）]{1,60}[)）]")
_ALIAS = re.compile(r"(?:,? or |, |，?或者?|、|，[也又](?:可以)?被?(?:称为|叫做?))(?:an? |the )?")
_ANOTHER_CLAUSE = re.compile(
    r"[;:；：，]|, (?:but|which|where|so|since|while|whereas|i\.e)\b"
    r"|\b(?:and|but)\b.*\b(?:is|are|was|we|it)\b"
)
# Over the one-letter tags of `words`.
_NAME = re.compile(r"(?:N(?=P(?![NP&])))?P+(?:&P+)*(?:D(?![NP]))?")
_TERM = {"en": re.compile(r"[AGP]{0,2}[NP]*N(?:G(?![NAPO]))?"), "zh": re.compile(r"[AP]?[NP]*N")}


def phrases(statement: Statement) -> Iterator[Phrase]:
    if statement.leads_to_formula:
        formula = statement.words[-1]
        if len(formula.text) <= MAX_FORMULA and formula.text.count("=") <= 2:
            yield Phrase(formula.start, formula.end, Sort.FORMULA)
        return
    yield from _introduced(statement)
    yield from figures(statement)
    yield from _explanations(statement)
    for start, end, is_name in noun_phrases(statement):
        sort = Sort.INTRODUCED if statement.names_at(start) else Sort.NAME if is_name else Sort.TERM
        yield Phrase(start, with_gloss(statement, end), sort)


def noun_phrases(statement: Statement) -> Iterator[tuple[int, int, bool]]:
    """Each one's start and end, and whether it is a proper name."""
    words, language = statement.words, statement.language
    tags = "".join(_tag(word, language) for word in words)
    yield from ((*title.span(), True) for title in re.finditer("《[^《》]{1,20}》", statement.prose))
    for found in _NAME.finditer(tags):
        name = words[found.start() : found.end()]
        start, end = name[0].start, name[-1].end
        part_of_more = (
            tags.startswith("N", found.end())
            or "·" in statement.text[max(0, start - 1)] + statement.text[end:][:1]
        )
        if not part_of_more:
            yield start, end, _is_name(name, language)
    if language not in _TERM:
        yield from (
            (word.start, word.end, False) for word in words if len(word.text) > 7 and word.tag in "OP"
        )
        return
    for found in _TERM[language].finditer(tags.replace("&", "O")):
        first = found.start()
        while first < found.end() - 1 and _is_filler(words, first):
            first += 1
        yield words[first].start, words[found.end() - 1].end, False


def _tag(word: Word, language: str) -> str:
    if word.text in ("of", "de", "van", "·", "•", "&"):
        return "&"
    if word.tag == "N" and re.fullmatch(r"[A-Z]+-?\d+|[A-Z]", word.text):
        return "P"
    return "O" if word.text.lower() in FUNCTION_WORDS.get(language, ()) else word.tag


def _is_name(words: Sequence[Word], language: str) -> bool:
    """The Chinese tagger takes many common words for names, and German gives every noun a capital."""
    if language == "zh":
        return len(words[0].text) > 2 or 0 < commonness(words[0].text) < 3.5
    return language != "de" or len(words) > 1


def _is_filler(words: Sequence[Word], n: int) -> bool:
    """An everyday adjective, a superlative, or a verb that takes the phrase as its object."""
    word = words[n]
    if word.tag in "AG" and n and words[n - 1].text.endswith("ly"):  # it belongs with its adverb
        return True
    if word.tag == "G" and word.text.endswith("ing"):
        return not (n and (words[n - 1].tag == "A" or words[n - 1].text.lower() in ("a", "an", "the")))
    bound = words[n + 1].text.endswith("ing")  # as "deep" is in "deep learning"
    return word.tag in "AG" and not bound and (commonness(word.text) > 4.75 or word.text.endswith("est"))


def _introduced(statement: Statement) -> Iterator[Phrase]:
    """Terms in italics or bold, with their translations and other names. Mere stress is no term."""
    spans = sorted(span for span in statement.emphasis if is_term(statement, *span))
    named = [span for span in spans if statement.names_at(span[0])]
    spans = [span for span in spans if span >= named[0]] if named else spans  # "X is called Y" asks for Y
    for n, (start, end) in enumerate(spans):
        if n and _ALIAS.fullmatch(statement.text, with_gloss(statement, spans[n - 1][1]), start):
            continue
        end = with_gloss(statement, end)
        for later_start, later_end in spans[n + 1 :]:
            if _ALIAS.fullmatch(statement.text, end, later_start):
                end = with_gloss(statement, later_end)
        yield Phrase(start, end, Sort.INTRODUCED)


def is_term(statement: Statement, start: int, end: int) -> bool:
    text = statement.text[start:end]
    inside = [word for word in statement.words if word.end > start and word.start < end]
    if not inside or count_words(text) > 7 or text.lower() in FUNCTION_WORDS.get(statement.language, ()):
        return False
    if statement.names_at(start):
        return True
    if statement.language == "en":
        ends = {inside[0].text.lower(), inside[-1].text.lower()} - {"the", "a", "an"}
        return not ends & FUNCTION_WORDS["en"] and (
            inside[-1].tag in "NP" or (commonness(inside[-1].text) < 3.4 and not text.endswith("ed"))
        )
    return len(text) > 2 or bool(_GLOSS.match(statement.text, end)) or commonness(text) < 4.3


def with_gloss(statement: Statement, end: int) -> int:
    """A translation or an abbreviation in brackets would give the term away, so it goes too."""
    gloss = _GLOSS.match(statement.text, end)
    if gloss is None:
        return end
    translation = statement.language == "zh" and bool(
        re.fullmatch(r" ?[(（][A-Za-z][A-Za-z ,，或'.-]*[)）]", gloss[0])
    )
    other_name = re.fullmatch(r" ?\((?:[A-Z][\w-]+|(?:or|also|a\.k\.a\.) .*)\)", gloss[0])
    return gloss.end() if translation or other_name else end


def _explanations(statement: Statement) -> Iterator[Phrase]:
    """From a cue to the end of the sentence, if that is one short clause."""
    cues = statement.cues
    for pattern, sort, most in (
        (cues.explaining, Sort.EXPLANATION, 16),
        (cues.equating, Sort.COMPLEMENT, 10),
        (cues.taking, Sort.OBJECT, 8),
    ):
        for found in pattern.finditer(statement.prose):
            if rest := last_clause(statement, found.end(), sort, most):
                yield rest


def last_clause(statement: Statement, start: int, sort: Sort, most_words: int) -> Phrase | None:
    end = len(statement.text.rstrip(".。!！ "))
    start += len(statement.text[start:]) - len(statement.text[start:].lstrip())
    rest = statement.prose[start:end]
    says_something = any(
        word.start >= start and _tag(word, statement.language) not in "O&" for word in statement.words
    )
    joins_verbs = any(
        a.text in ("and", "but") and b.tag == "V" and a.start > start for a, b in pairwise(statement.words)
    )
    fits = (
        (sort is Sort.EXPLANATION or not joins_verbs)
        and says_something
        and 1 <= count_words(rest) <= most_words
        and not _ANOTHER_CLAUSE.search(rest)
    )
    return Phrase(start, end, sort) if fits else None
