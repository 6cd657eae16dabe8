"""Anki's packages, in the old layout and the new. Run it in isolation: they hold a stranger's database."""

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import zstandard
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from knowtree.documents import limits
from knowtree.documents.archive import Archive
from knowtree.documents.decks.entries import Entry, clozes, text_of
from knowtree.shared.errors import TooLarge
from knowtree.shared.text import shorten, unwrap

# The newest first. Beside a newer one, the oldest holds only a note that says to upgrade.
_COLLECTIONS = ("collection.anki21b", "collection.anki21", "collection.anki2")
_REFERENCE = re.compile(r"\{\{(?![#^/!])((?:[^{}:]*:)*)([^{}]*)\}\}")
_ASIDES = ("source", "sources")
_PICTURE = "a picture or a sound as the question"


@dataclass(frozen=True)
class _NoteType:
    fields: list[str]
    templates: list[tuple[str, str]]
    """The front and the back of each card."""


def read(data: bytes) -> list[Entry]:
    archive = Archive(data, ".apkg")
    name = next((name for name in _COLLECTIONS if name in archive), None)
    if name is None:
        raise archive.invalid
    try:
        with closing(_opened(archive.read(name), packed=name == _COLLECTIONS[0])) as database:
            entries = list(_entries(database))
    except (sqlite3.Error, zstandard.ZstdError) as error:
        raise archive.invalid from error
    # Beside a picture, a question that stands on one card alone is enough without it.
    asked = Counter(entry.question for entry in entries)
    return [replace(one, fault="") if one.question and asked[one.question] == 1 else one for one in entries]


def _opened(content: bytes, *, packed: bool) -> sqlite3.Connection:
    if packed:
        content = zstandard.ZstdDecompressor().stream_reader(content).read(limits.MAX_UNPACKED_BYTES + 1)
        if len(content) > limits.MAX_UNPACKED_BYTES:
            raise TooLarge(f"it unpacks to more than {limits.MAX_UNPACKED_BYTES // 2**20} MB")
    database = sqlite3.connect(":memory:")
    database.deserialize(content[:18] + b"\1\1" + content[20:])  # one in memory cannot have a write-ahead log
    database.create_collation("unicase", lambda a, b: (a.lower() > b.lower()) - (a.lower() < b.lower()))
    database.execute("PRAGMA trusted_schema = OFF")
    return database


def _entries(database: sqlite3.Connection) -> Iterator[Entry]:
    types, decks = _layout(database)
    cards = "SELECT nid, mid, flds, ord, iif(odid, odid, did) FROM cards JOIN notes ON notes.id = nid"
    deletions: set[int] = set()
    for count, (note, kind, values, ordinal, deck) in enumerate(
        database.execute(f"{cards} ORDER BY nid, ord")
    ):
        limits.require_cells(count)
        fields = dict(zip(types[kind].fields, values.split("\x1f"), strict=False))
        templates = types[kind].templates
        front, back = (_REFERENCE.findall(side) for side in templates[min(ordinal, len(templates) - 1)])
        asked = [name.strip() for filters, name in front if "type:" not in filters and "hint:" not in filters]
        told = [name.strip() for _, name in back if name.strip() not in asked and name.lower() not in _ASIDES]
        question, answer = (
            "<br>".join(filter(None, map(fields.get, dict.fromkeys(n)))) for n in (asked, told)
        )
        is_cloze = any("cloze:" in filters for filters, _ in front)
        sides = [] if note in deletions else clozes(question) if is_cloze else [(question, answer)]
        deletions.update([note] * is_cloze)
        for question, answer in sides:
            asks, tells = text_of(question), text_of(answer)
            pictured = "<img" in question or "[sound:" in question
            where = f"“{shorten(unwrap(asks or tells), 30)}”" if asks or tells else f"note {note}"
            yield Entry(where, asks, tells, re.split("::|\x1f", decks.get(deck, ""))[-1], _PICTURE * pictured)


def _layout(database: sqlite3.Connection) -> tuple[dict[int, _NoteType], dict[int, str]]:
    """The note types and the names of the decks."""
    version, models, decks = database.execute("SELECT ver, models, decks FROM col").fetchone()
    if version <= 11:
        types = {
            int(id): _NoteType(
                [f["name"] for f in one["flds"]], [(t["qfmt"], t["afmt"]) for t in one["tmpls"]]
            )
            for id, one in json.loads(models).items()
        }
        return types, {int(id): one["name"] for id, one in json.loads(decks).items() if id != "1"}
    types = defaultdict(lambda: _NoteType([], []))
    for id, name in database.execute("SELECT ntid, name FROM fields ORDER BY ntid, ord"):
        types[id].fields.append(name)
    for id, config in database.execute("SELECT ntid, config FROM templates ORDER BY ntid, ord"):
        found = {one.field_number: one.data for one in UnknownFieldSet(Empty.FromString(config))}  # type: ignore[attr-defined]
        types[id].templates.append((found.get(1, b"").decode(), found.get(2, b"").decode()))
    return types, dict(database.execute("SELECT id, name FROM decks WHERE id != 1"))  # that one is "Default"
