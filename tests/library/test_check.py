import sqlite3
from contextlib import closing

import pytest

from tests.samples import article, deck


@pytest.fixture
def filled(kb, write):
    kb.add(write("a.md", article(1, sections=1)))
    kb.import_cards(
        write(
            "b.jsonl",
            deck(("Where is the red valve?", "By the door"), ("The red valve is where?", "By the door")),
        )
    )
    assert kb.check() == []
    return kb


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        ("UPDATE occurrence SET quote = 'Never said.' WHERE topic_id IS NOT NULL", "does not hold the quote"),
        ("UPDATE verdict SET relation = 'related'", "without a verdict"),
        ("UPDATE node SET leader_id = id", "not in the cluster that its verdicts give"),
        ("UPDATE node SET leader_id = NULL WHERE id = 2", "in no cluster"),
        ("UPDATE node SET rank = NULL, leader_id = NULL WHERE id = 2", "but not shown"),
        ("UPDATE document SET active_id = NULL", "neither active nor being worked on"),
        ("DELETE FROM verdict WHERE relation = 'none'", "never judged"),
        ("DELETE FROM chunk", "points at a missing chunk"),
    ],
)
def test_check_finds_damaged_records(damage, fault, filled):
    with closing(sqlite3.connect(filled.settings.home / "knowtree.db")) as database, database:
        database.execute(damage)
    assert any(fault in found for found in filled.check())


def test_check_finds_every_damaged_or_missing_blob(filled):
    first, *others = [path for path in (filled.settings.home / "blobs").rglob("*") if path.is_file()]
    first.unlink()
    for path in others:
        path.write_bytes(b"overwritten")
    faults = filled.check()
    assert sum("cannot be read" in fault for fault in faults) == 1
    assert sum("is damaged" in fault for fault in faults) == len(others)
