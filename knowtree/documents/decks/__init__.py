"""Cards that people already have. Every kind of file becomes the JSON Lines that a deck is stored as."""

import json
import re
from collections import defaultdict

from knowtree.documents import isolation, limits, records
from knowtree.documents.decks import anki, table
from knowtree.documents.decks.entries import Entry
from knowtree.documents.formats import DECKS
from knowtree.shared.errors import BadDocument, TooLarge
from knowtree.shared.text import clean, counted

NAMED = 3  # of the cards that are left out for one cause
_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"')


def convert(data: bytes, suffix: str) -> tuple[bytes, list[str]]:
    """The lines, and a sentence on each kind of card that had to be left out."""
    if suffix not in DECKS:
        raise BadDocument(
            'cards are imported from .apkg, .csv and .tsv, or a .jsonl of {"question", "answer"}'
        )
    if suffix == ".jsonl" or _OBJECT.match(data):  # over HTTP, JSON Lines may come under any name
        records.deck(data, "")
        return data, []
    entries = isolation.run(anki.read, data) if suffix.endswith("pkg") else table.read(data)
    lines, faults = [], defaultdict(list)
    for entry in entries:
        if fault := _fault(entry):
            faults[fault].append(entry.where)
        else:
            card = {"question": entry.question, "answer": entry.answer, "topic": entry.topic or None}
            lines.append(json.dumps(card, ensure_ascii=False) + "\n")
    left_out = [
        f"left out {counted(len(places), 'card')} with {fault}: {', '.join(places[:NAMED])}"
        + ", …" * (len(places) > NAMED)
        for fault, places in faults.items()
    ]
    if not lines:
        raise BadDocument("; ".join(["it holds no cards", *left_out]))
    if len(stored := "".join(lines).encode("utf-8-sig")) > limits.MAX_BYTES:
        raise TooLarge(f"its cards come to more than {limits.MAX_BYTES // 2**20} MB")
    return stored, left_out


def _fault(entry: Entry) -> str:
    if entry.fault:
        return entry.fault
    for side, text in (("question", entry.question), ("answer", entry.answer)):
        if not clean(text).strip():
            return f"no text in the {side}"
        if len(text) > records.MAX_CARD_CHARACTERS:
            return f"more than {records.MAX_CARD_CHARACTERS:,} characters in the {side}"
    return ""
