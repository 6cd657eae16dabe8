"""Cards whose question needs no choosing: a definition, a labelled value or a table's row."""

import re
from collections.abc import Iterator

from knowtree.documents.grid import is_figure
from knowtree.documents.sentences import cells
from knowtree.models.builtin.blanks import Vocabulary, as_answer, normal
from knowtree.models.builtin.cues import cues_of, word_list
from knowtree.models.builtin.phrases import MAX_FORMULA
from knowtree.models.builtin.statements import Statement
from knowtree.models.builtin.words import Word
from knowtree.shared.languages import FUNCTION_WORDS
from knowtree.shared.markup import Reading
from knowtree.shared.text import BLANK, MATH, SENTENCE_END, count_words, mask, punctuation_for
from knowtree.shared.types import Sentence

MAX_ANSWER_WORDS = 25
MAX_COLUMNS = 5  # a wider table is data to look up, not to learn

_LABEL = re.compile(r"(?P<label>[^:：,，。.;；]{2,40}?) ?(?:: |：| [–—] )(?P<value>.+)")


def definition(statement: Statement, vocabulary: Vocabulary) -> tuple[str, str] | None:
    cues = statement.cues
    found = cues.definition.fullmatch(statement.text)
    if found is None or statement.follows:
        return None
    term, verb, meaning = found["term"].strip(), found["verb"], found["meaning"].rstrip(".。").lstrip("，：")
    if (
        not 3 <= count_words(meaning) <= MAX_ANSWER_WORDS
        or cues.chatty.search(term)
        or meaning.endswith("$$")
    ):
        return None
    explicit = not re.fullmatch("is|are|就?是|ist|sind|est|es|son", verb)
    if not _is_term(statement, found, vocabulary, explicit=explicit) or (
        not explicit and _is_remark(statement, found)
    ):
        return None
    inside = _term_words(statement, found)
    if (
        found.start("term") == 0
        and term.split(" ")[0].istitle()
        and _is_ordinary(term.split(" ")[0], inside[0].tag, statement, vocabulary)
    ):
        term = term[0].lower() + term[1:]
    if statement.language == "en":
        verb = "are" if verb.startswith("are") or verb == "refer to" else "is"
        if re.search(r"\bwho\b|\(born", statement.text) and inside[0].tag == "P":
            return f"Who {verb} {term}?", meaning
    return cues.question.format(verb=verb, term=term), meaning


def _term_words(statement: Statement, found: re.Match[str]) -> list[Word]:
    return [word for word in statement.words if found.start("term") <= word.start < found.end("term")]


def _is_remark(statement: Statement, found: re.Match[str]) -> bool:
    opening = [word.text for word in statement.words if word.start >= found.start("meaning")][:4]
    return bool(word_list("opinion").intersection(opening))


def _is_ordinary(word: str, tag: str, statement: Statement, vocabulary: Vocabulary) -> bool:
    """Whether a word has its capital only because it opens the sentence."""
    if word.lower() in FUNCTION_WORDS.get(statement.language, ()):
        return True
    return statement.language == "en" and (tag != "P" or word.lower() in vocabulary.lower_case)


def _is_term(statement: Statement, found: re.Match[str], vocabulary: Vocabulary, *, explicit: bool) -> bool:
    """ "The result is a vector" defines nothing; "A tensor is an array" does."""
    words = _term_words(statement, found)
    article = len(words) > 1 and words[0].text.lower() in FUNCTION_WORDS.get(statement.language, ())
    core = words[1:] if article and statement.language != "zh" else words
    if normal(found["term"]) in vocabulary.marked:
        return True
    if not core or any(word.text.lower() in FUNCTION_WORDS.get(statement.language, ()) for word in core):
        return False
    if statement.language not in ("en", "zh"):
        return True
    if any(word.tag not in ("NPAG" if statement.language == "en" else "NPAV") for word in core):
        return False
    generic = not article or words[0].text.lower() in ("a", "an")
    is_name = all(word.tag == "P" for word in core) and len(core) > 1
    return explicit or (
        generic and not is_name and not found["meaning"].startswith("the ") and core[-1].tag in "NPG"
    )


def labelled(reading: Reading, sentence: Sentence, subject: str, language: str) -> tuple[str, str] | None:
    """A line of a glossary or a data sheet, in any language: "Supply voltage: 5 V"."""
    found = _LABEL.fullmatch(mask(reading.text, MATH))
    if found is None or not sentence.opens or found["label"].lower().split(" ")[0] in word_list("not_labels"):
        return None
    label, value = reading.text[: found.end("label")], reading.text[found.start("value") :].rstrip(".。;；")
    bold = any(start == 0 and abs(end - len(label)) <= 1 for start, end in reading.emphasis)
    figure = bool(re.match(r"[-(约]?\d", value)) and not SENTENCE_END.search(reading.text)
    cues = cues_of(language)
    if (
        not (bold or figure)
        or re.search(r"\d$|^\d", label)
        or count_words(label) > 6
        or re.search("[:：]|//", found["value"])
    ):
        return None
    if (
        not 0 < count_words(value) <= MAX_ANSWER_WORDS
        or cues.leaning.search(value)
        or cues.narration.search(value)
    ):
        return None
    colon, comma = punctuation_for(label)
    # Two products have two supply voltages, so a figure is asked for with what it belongs to.
    return f"{subject + comma if figure else ''}{label}{colon}{BLANK}", value


def named_formula(reading: Reading) -> tuple[str, str] | None:
    """Whatever leads up to "the *softmax* function: $$…$$", the name and the formula belong together."""
    found = re.fullmatch(r"(.*?)[:：] ?\$\$([^$]+)\$\$", reading.text)
    if found is None or not reading.emphasis or len(found[2]) > MAX_FORMULA or "=" not in found[2]:
        return None
    start, end = max(reading.emphasis)
    if not re.fullmatch("| function| formula| equation|函数|公式|方程", found[1][end:]):
        return None
    return f"{found[1][start:]}{punctuation_for(found[1])[0]}{BLANK}", as_answer(found[2])


def row_cards(row: Sentence, title: str, section: str) -> Iterator[tuple[str, str]]:
    """The first cell says what the row is about, and each other cell is asked for by its column.

    Figures are asked for with their section's name, since the next table may have the same rows.
    """
    key, *values = cells(row.text)
    if (
        not key
        or not 2 <= len(row.columns) <= MAX_COLUMNS
        or len(values) != len(row.columns) - 1
        or count_words(key) > 12
    ):
        return
    colon, comma = punctuation_for(row.text)
    for column, value in zip(row.columns[1:], values, strict=True):
        an_address = re.match(r"\w+://|[\w.]+\.\w+/", value)
        if an_address or not 0 < count_words(value) <= MAX_ANSWER_WORDS or normal(value) == normal(key):
            continue
        if column and row.columns.count(column) == 1:
            subject = f"{row.columns[0]}{colon}{key}" if row.columns[0] else key
            subject = f"{section}{comma}{subject}" if row.headings and is_figure(value) else subject
            yield f"{subject}{comma}{column}{colon}{BLANK}", value
        elif not column and len(values) == 1:  # a box of facts about the document's subject
            yield f"{row.columns[0] or title}{comma}{key.lstrip('• ')}{colon}{BLANK}", value
