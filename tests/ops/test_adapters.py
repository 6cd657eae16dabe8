"""Adapters by revision, and a canary's share."""

import json
from pathlib import Path

import pytest
import yaml

from knowtree import KnowledgeBase
from knowtree.shared.errors import UsageError
from knowtree.shared.settings import Settings
from knowtree.store.location import open_storage
from tests.samples import article
from tests.stores import on_both_databases


@on_both_databases
def test_an_adapter_comes_back_by_its_revision_or_not_at_all(store, run, write, tmp_path, monkeypatch):
    def push(weights, rank):
        write("adapter/adapter_model.safetensors", weights)
        folder = write("adapter/adapter_config.json", json.dumps({"r": rank})).parent
        return run("adapter", "push", "extract", folder)[1].strip()

    old, new, again = push("old", 8), push("new", 20), push("old", 8)
    assert (old == again != new, run("adapter", "list")[1].split()) == (True, sorted([old, new]))
    monkeypatch.setenv("KNOWTREE_ADAPTERS", f"{old} {new}")
    options = yaml.safe_load(Path(run("adapter", "pull", tmp_path / "pool")[1].strip()).read_text())
    folders = dict(module.split("=") for module in options["lora-modules"])
    assert {
        name: Path(folder, "adapter_model.safetensors").read_text() for name, folder in folders.items()
    } == {
        old: "old",
        new: "new",
    }
    assert (options["max-loras"], options["max-lora-rank"]) == (2, 32)

    with write("other", "other").open("rb") as other:
        open_storage(Settings.load()).write(f"adapters/{new}/adapter_model.safetensors", other)
    for name, cause in ((new, "is damaged"), ("extract-000000000000", "no adapter"), ("../1", "no adapter")):
        status, _, errors = run("adapter", "pull", tmp_path / "second", name)
        assert (status, cause in errors) == (1, True)
    assert "no LoRA adapter" in run("adapter", "push", "judge", tmp_path)[2]


def test_a_canary_has_its_share_is_compared_and_is_rolled_back(kb, run, server, write):
    files = [write(f"{seed}.md", article(seed, 1, 1)) for seed in range(12)]
    spoilt = set()

    def first_reply_of_the_canary(exchange):
        is_first = exchange.body["model"] == "new" and exchange.prompt not in spoilt
        return spoilt.add(exchange.prompt) or "garbage" if is_first else None

    def actions(base):
        return {change.name for change in base.add(*files).changes if change.action != "unchanged"}

    server.fault = first_reply_of_the_canary
    with KnowledgeBase(extract_canary="new", canary_percent=40) as trying:
        assert (trying.add(*files).ok, actions(trying)) == (True, set())
        tried = {one.name for one in trying.usage_by_document() if one.stages[0].model == "new"}
    compared = json.loads(run("adapter", "compare", "--json")[1])
    assert [
        (one["model"], one["replies"], one["invalid_json"]) for one in compared if one["stage"] == "extract"
    ] == [
        ("new", 2 * len(tried), 0.5),
        ("simulated", 12 - len(tried), 0),
    ]
    server.exchanges.clear()
    assert (actions(kb), len(server.prompts("extract"))) == (tried, len(tried))


def test_a_larger_share_keeps_the_documents_of_a_smaller_one(server):
    def tried(percent):
        settings = Settings.load(judge_canary="new", canary_percent=percent)
        return {n for n in range(2000) if settings.model_for("judge", f"{n:016x}") == "new"}

    assert tried(0) == set() < tried(10) < tried(50) < tried(100) == set(range(2000))
    assert len(tried(10)) == pytest.approx(200, rel=0.2)
    with pytest.raises(UsageError, match="both be chat models"):
        Settings.load(judge_model="builtin", judge_canary="new").model_for("judge")
