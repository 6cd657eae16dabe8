import json
import time
from pathlib import Path

import pytest

from knowtree import KnowledgeBase, KnowtreeError
from knowtree.library import backups
from knowtree.shared.errors import BadDocument, UsageError
from tests.documents.files import unzipped, zipped
from tests.samples import article, deck
from tests.stores import on_both_databases_and_over_http

RELEASED = Path(__file__).parent / "released"


def fill(kb, write):
    """Versions, a merge, an edit, a review, a removed document and a failed one."""
    kb.add(write("a.md", article(1, sections=1, paragraphs=2)))
    kb.add(write("a.md", article(2, sections=1, paragraphs=2)), write("bad.pdf", "not a PDF"))
    kb.import_cards(write("b.jsonl", deck(("Where is the valve?", "门边"), ("The valve is where?", "门边"))))
    kb.import_cards(write("gone.jsonl", deck(("Who owns it?", "The town"))))
    kb.remove("gone.jsonl")
    kb.edit_card(kb.tree().cards[0].id, answer="Mended")
    kb.review(kb.tree().cards[0].id, "easy")


@on_both_databases_and_over_http
def test_a_backup_restores_whole_and_its_history_goes_on(kb, server, write, tmp_path):
    fill(kb, write)
    kb.backup(file := tmp_path / "kb.zip")
    server.exchanges.clear()
    with KnowledgeBase("copy") as copy:
        copy.restore_backup(file)
        assert (copy.export(), copy.status(), copy.usage()) == (kb.export(), kb.status(), kb.usage())
        assert (copy.search("valve"), copy.graph()) == (kb.search("valve"), kb.graph())
        for base in (kb, copy):
            assert base.rollback("a.md").ok and base.restore("gone.jsonl").ok
        assert (copy.export(), copy.check(), server.prompts("extract")) == (kb.export(), [], [])
        assert [(c.action, c.name) for c in copy.add(write("a.md", article(3))).changes] == [
            ("updated", "a.md")
        ]
        with pytest.raises(UsageError, match="has documents"):
            copy.restore_backup(file)
    assert str(tmp_path).encode() not in b"".join(unzipped(file.read_bytes()).values())


@pytest.mark.parametrize("file", sorted(RELEASED.iterdir()), ids=lambda file: file.name)
def test_a_backup_from_an_earlier_release_restores(file, kb):
    """Each is of `fill`, with a document that was still waiting, and has its own export in it."""
    kb.restore_backup(file)
    assert (kb.export().encode(), kb.check()) == (unzipped(file.read_bytes())["export.json"], [])
    assert [hit.name for hit in kb.search("门边", 1).results] == ["b.jsonl"]
    assert kb._backend.scheduled(kb.tree().cards[0].id).reviews == (int(file.stem) >= 3)
    kb.retry()
    assert [document.status for document in kb.status().documents] == ["ready", "failed", "ready", "ready"]


def test_an_old_chunk_that_cannot_be_indexed_holds_up_no_search(kb, tmp_path):
    kb.restore_backup(RELEASED / "1.zip")
    blobs = (path for path in (tmp_path / ".home/blobs").rglob("*") if path.is_file())
    next(
        path for path in blobs if b'"sentences"' in path.read_bytes() and b"The town" in path.read_bytes()
    ).unlink()
    assert [hit.name for hit in kb.search("门边", 1).results] == ["b.jsonl"]
    assert "missing" in kb.status().failures[0].error


def changed(parts, table, **values):
    first, *rest = parts[f"{table}.jsonl"].decode().splitlines(keepends=True)
    return parts | {f"{table}.jsonl": json.dumps(json.loads(first) | values) + "\n" + "".join(rest)}


@pytest.mark.parametrize("store", ["sqlite", "postgres"], indirect=True)
def test_a_damaged_backup_is_refused_and_leaves_nothing(kb, write):
    whole = (RELEASED / "1.zip").read_bytes()
    parts = unzipped(whole)
    blob = next(name for name in parts if name.startswith("blobs/"))
    damaged = [
        parts | {blob: b"other bytes"},
        parts | {"node.jsonl": b""},
        changed(parts, "version", format="isolation"),
        changed(parts, "version", number="one"),
        changed(parts, "occurrence", node_id=10**6),
        changed(parts, "node", question=None),
        changed(parts, "node", vector="AAAA"),
        changed(parts, "job", stage="other"),
        changed(parts, "job", payload={"chunk": 10**6}),
    ]
    for data in (b"Some words.", whole[:-100], zipped({"a": "b"}), *map(zipped, damaged)):
        with pytest.raises(BadDocument, match=r"kb\.zip: it is not a Knowtree backup, or it is damaged"):
            kb.restore_backup(write("kb.zip", data))
    with pytest.raises(BadDocument, match="newer Knowtree"):
        kb.restore_backup(write("kb.zip", zipped(parts | {"knowtree.json": '{"format": 99}'})))
    kb.restore_backup(write("kb.zip", whole))
    assert kb.check() == []


def test_a_backup_that_fails_leaves_the_last_one_as_it_was(kb, write, tmp_path):
    kb.add(write("a.md", article(1, sections=1)))
    file = write("out/kb.zip", "the last backup")
    next(path for path in (tmp_path / ".home/blobs").rglob("*") if path.is_file()).unlink()
    with pytest.raises(KnowtreeError, match="missing"):
        kb.backup(file)
    assert [(path.name, path.read_text()) for path in file.parent.iterdir()] == [
        ("kb.zip", "the last backup")
    ]


@pytest.mark.parametrize("store", ["http"], indirect=True)
def test_a_client_waits_for_a_restore_however_long_it_takes(kb, write, monkeypatch):
    kb.add(write("a.md", article(1, sections=1)))
    kb.backup(file := write("kb.zip", ""))
    restore = backups.restore
    monkeypatch.setattr(backups, "restore", lambda *given: (time.sleep(1.5), restore(*given)))
    monkeypatch.setattr("knowtree.library.connection.REPLY_SECONDS", 1)
    with KnowledgeBase("copy") as copy:
        copy.restore_backup(file)
        assert copy.export() == kb.export()
