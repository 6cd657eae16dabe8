"""Cards as a package for Anki. A note's GUID never changes, so importing again updates it in place."""

import json
import re
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from html import escape
from io import BytesIO
from itertools import count
from zipfile import ZIP_DEFLATED, ZipFile

import genanki

from knowtree.shared.markup import plain
from knowtree.shared.text import BLANK, VERBATIM, digest

_STYLE = """.card { font: 20px/1.5 system-ui, sans-serif; max-width: 40em; margin: 1em auto; }
.cloze { font-weight: bold; color: #2a8061; }
.source { margin-top: 1.5em; font-size: 14px; opacity: 0.7; }"""
_SOURCE = '<div class="source">{{Source}}</div>'
_QUESTION = genanki.Model(
    1798718400001,
    "Knowtree question",
    [{"name": "Question"}, {"name": "Answer"}, {"name": "Source"}],
    [{"name": "Card", "qfmt": "{{Question}}", "afmt": '{{FrontSide}}<hr id="answer">{{Answer}}' + _SOURCE}],
    _STYLE,
)
_CLOZE = genanki.Model(
    1798718400002,
    "Knowtree cloze",
    [{"name": "Text"}, {"name": "Source"}],
    [{"name": "Cloze", "qfmt": "{{cloze:Text}}", "afmt": "{{cloze:Text}}" + _SOURCE}],
    _STYLE,
    genanki.Model.CLOZE,
)
_TYPES_CHANGED = 1798718400  # were it the time of the export, each import would undo a user's own styling

_SPAN = re.compile(f"({VERBATIM.pattern})", re.DOTALL)
_ACTS_IN_ANKI = re.compile(r"[\[\]{}]|:(?=:)|:$")  # sounds, LaTeX pictures and deletions
_ACTS_IN_MATHJAX = re.compile(
    r"\\(?:href|style|class|cssId|data|require|unicode|bbox|mmlToken|def|let|(?:re)?newcommand)(?![a-zA-Z])|\\[()]"
)


@dataclass(frozen=True)
class Note:
    guid: str
    deck: Sequence[str]
    """The names of its deck and those above it, the outermost first."""
    question: str
    answer: str
    is_cloze: bool
    """Its type. Anki does not update a note whose type has changed, so this need not fit the question."""
    sources: Sequence[tuple[str, str]]
    """Each quote, and where it stands."""


def to_apkg(notes: Iterable[Note], now: float) -> bytes:
    """New cards come in the notes' order. genanki's own writing leaves a file behind, and is quadratic."""
    ids = count(int(now * 1000))
    with closing(sqlite3.connect(":memory:")) as database:
        cursor = database.cursor()
        genanki.Package([]).write_to_db(cursor, now, ids)
        decks = json.loads(cursor.execute("SELECT decks FROM col").fetchone()[0])
        for position, note in enumerate(notes, 1):
            name = "::".join(re.sub("^:|:(?=:)|:$", "∶", part) for part in note.deck)
            deck = genanki.Deck(int(digest(name)[:12], 16), name)
            decks[str(deck.deck_id)] = deck.to_json()
            made = genanki.Note(
                _CLOZE if note.is_cloze else _QUESTION, _fields(note), guid=note.guid, due=position
            )
            made.write_to_db(cursor, now, deck.deck_id, ids)
        types = {one.model_id: one.to_json(_TYPES_CHANGED, 1) for one in (_QUESTION, _CLOZE)}
        cursor.execute("UPDATE col SET decks = ?, models = ?", (json.dumps(decks), json.dumps(types)))
        database.commit()
        with ZipFile(file := BytesIO(), "w", ZIP_DEFLATED) as archive:
            archive.writestr("collection.anki2", database.serialize())
            archive.writestr("media", "{}")
    return file.getvalue()


def _fields(note: Note) -> list[str]:
    source = "<br>".join(f"“{_html(plain(quote))}” — {_text(place)}" for quote, place in note.sources)
    if not note.is_cloze:
        return [_html(note.question), _html(note.answer), source]
    deletion = "{{c1::" + _html(note.answer) + "}}"
    parts = _SPAN.split(note.question)
    at = next((n for n in range(0, len(parts), 2) if BLANK in parts[n]), None)
    if at is None:
        return [f"{_html(note.question)}<br>{deletion}", source]
    before, _, after = parts[at].partition(BLANK)
    return [
        _html("".join([*parts[:at], before])) + deletion + _html("".join([after, *parts[at + 1 :]])),
        source,
    ]


def _html(text: str) -> str:
    return "".join(_span(part) if n % 2 else _text(part) for n, part in enumerate(_SPAN.split(text)))


def _span(source: str) -> str:
    if source[0] == "`" or _ACTS_IN_MATHJAX.search(source):
        return f"<code>{_text(source.strip('`'))}</code>"
    # In a formula a space changes nothing, and leaves it easier to edit than an entity would.
    latex = re.sub(r"(?<=\{)(?=\{)|(?<=\})(?=\})|(?<=:)(?=:)|(?<=\[)(?=[sl$/])", " ", source.strip("$"))
    return rf"\({escape(latex, quote=False)}\)"


def _text(text: str) -> str:
    """MathJax reads no formula across a tag."""
    entities = _ACTS_IN_ANKI.sub(lambda found: f"&#{ord(found[0])};", escape(text, quote=False))
    return re.sub(r"\\(?=[()&b])", r"\\<span></span>", entities).replace("\n", "<br>")
