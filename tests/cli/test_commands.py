import json

import pytest

from tests.samples import article, deck


def test_add_says_what_was_added_merged_and_failed(run, write):
    write("in/a.md", article(1, sections=1))
    write("in/b [bold].md", article(1, sections=1))
    write("in/c.pdf", "not a PDF")
    status, out, errors = run("add", write("in/d.md", "").parent)
    assert out.splitlines() == [
        "added     in/a.md: 9 cards",
        "added     in/b [bold].md: 9 cards, 9 merged",
        "2 added, 2 failed. The tree has 9 cards.",
    ]
    assert (status, sorted(errors.splitlines())) == (
        1,
        ["in/c.pdf: it is not a valid PDF", "in/d.md: it is empty"],
    )


def test_a_partial_document_exits_1_until_it_is_retried(run, server, write):
    server.fault = lambda exchange: "500" if "# Part B" in exchange.prompt else None
    status, out, errors = run("add", write("a.md", article(1)))
    assert (status, out[:14], "knowtree retry" in out) == (1, "partial   a.md", True)
    assert "a.md: extract failed on chunk 2 (Part B): the model server answered 500" in errors
    assert "chunk 2 (Part B)" in run("status")[1]
    server.fault = lambda exchange: None
    assert run("retry")[:2] == (0, "retried   a.md: 27 cards\n1 retried. The tree has 27 cards.\n")


def test_with_json_every_command_prints_json_alone(run, write, tmp_path):
    path, cards = write("a.md", article(1, sections=1)), write("b.jsonl", deck(("Why?", "Because")))
    commands = [["add", path], ["import", cards], ["text", path], ["status"], ["usage"], ["retry"], ["check"]]
    commands += [["export"], ["export", "-o", tmp_path / "map.html"], ["remove", "a.md"]]
    results = [run(*command, "--json", "--kb", "mine") for command in commands]
    assert [status for status, _, _ in results] == [0] * len(commands)
    printed = [json.loads(out) for _, out, _ in results]
    assert printed[4].keys() >= {
        "source_tokens",
        "chunks_extracted",
        "model_calls",
        "prompt_tokens",
        "output_tokens",
    }
    assert (tmp_path / "map.html").read_text().startswith("<!doctype html>")
    assert json.loads(run("status", "--json")[1])["documents"] == []


def test_the_json_export_has_the_documented_shape(run, write):
    run("add", write("a.md", article(1, sections=1)))
    run(
        "import",
        write(
            "b.jsonl", deck(("Where is the valve?", "By the door"), ("The valve is where?", "By the door"))
        ),
    )
    export = json.loads(run("export", "--format", "json")[1])
    assert (list(export), export["format"]) == (["format", "documents", "topics", "cards", "edges"], 1)
    card = export["cards"][-1]
    assert list(export["documents"][0]) == ["id", "name", "title", "version", "status"]
    assert list(export["topics"][0]) == ["id", "name"]
    assert list(card) == ["id", "topic", "question", "answer", "sources", "merged_from"]
    assert list(card["sources"][0]) == ["document", "quote", "page"]
    assert list(card["merged_from"][0]) == ["id", "question", "answer"]
    assert list(export["edges"][0]) == ["a", "b", "kind", "scope"]


def test_text_stores_nothing(run, write, tmp_path):
    assert run("text", write("a.html", "<h1>Pumps</h1><p>They <b>move</b> water.</p>"))[:2] == (
        0,
        "# Pumps\n\nThey **move** water.\n",
    )
    assert not (tmp_path / ".home").exists()


@pytest.mark.parametrize(
    ("arguments", "environment", "status", "message"),
    [
        (["add"], {}, 2, "Missing argument"),
        (["add", "a.md", "b.md", "--name", "x"], {}, 2, "one document only"),
        (["add", "a.md"], {"KNOWTREE_MODEL": ""}, 2, "set KNOWTREE_MODEL"),
        (["add", "a.md"], {"KNOWTREE_MODEL_URL": ""}, 2, "KNOWTREE_MODEL_URL is not set"),
        (["add", "a.md"], {"KNOWTREE_MODEL_URL": "localhost:8000"}, 2, "KNOWTREE_MODEL_URL"),
        (["export", "--format", "html", "--json"], {}, 2, "-o"),
        (["export", "-o", "no/such/folder.json"], {}, 1, "cannot write"),
        (["status", "--kb", " "], {}, 2, "name"),
        (["status"], {"KNOWTREE_HOME": __file__}, 1, "KNOWTREE_HOME"),
        (["remove", "nothing.md"], {}, 1, "no document is called nothing.md"),
        (["status"], {"KNOWTREE_PRICES": "cheap"}, 2, "KNOWTREE_PRICES"),
        (["status"], {"KNOWTREE_PRICES": '{"*": {"input": 1}}'}, 2, "KNOWTREE_PRICES"),
        (["worker", "pars"], {}, 2, "no queue called pars"),
        (["tenant", "create", "a", "--concurrency", "0"], {}, 2, "--concurrency"),
        (["tenant", "create", "a"], {"KNOWTREE_URL": "http://127.0.0.1:1"}, 2, "KNOWTREE_DATABASE_URL"),
        (["tenant", "set", "nobody"], {}, 1, "no tenant is called nobody"),
        (["pool", "gemma", "--adapter", "judge"], {}, 2, "NAME=FOLDER"),
        (["pool", "gemma", "--adapter", "judge=nowhere"], {}, 2, "no LoRA adapter"),
        (["pool", "gemma", "--vllm", "nowhere"], {}, 2, "pip install"),
        (["text", "nothing.md"], {}, 1, "nothing.md: no such file"),
    ],
)
def test_mistakes_get_a_message_and_a_status(arguments, environment, status, message, run, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    found, out, errors = run(*arguments)
    assert (found, out) == (status, "")
    assert message in errors


def test_a_document_s_history_and_edits_from_the_command_line(run, write, tmp_path):
    def said(*arguments):
        status, out, errors = run(*arguments)
        assert (status, errors) == (0, "")
        return out

    for pressure in ("0.4", "0.5"):
        said("import", write("a.jsonl", deck(("What pressure?", f"{pressure} MPa", "Pump"))))
    assert said("versions", "a.jsonl").endswith("ready      shown a: 1 card\n")
    assert said("diff", "a.jsonl").endswith(
        "0.5 MPa\nFrom version 1 to 2: 0 added, 1 changed, 0 gone, 0 unchanged.\n"
    )
    assert said("rollback", "a.jsonl").startswith("rolled back a.jsonl: 1 card")
    card = json.loads(said("card", "list", "0.4", "--json"))[0]["id"]
    said("card", "edit", card, "--answer", "4 bar")
    said("topic", "rename", "Pump", "Pumps")
    assert said("card", "list").endswith(f"  Pumps\n  {card}  What pressure? → 4 bar\n")
    number = json.loads(said("card", "hide", card, "--json"))["number"]
    assert (said("card", "list"), len(said("edits").splitlines())) == ("", 3)
    said("undo", number)
    said("backup", tmp_path / "kb.zip")
    assert said("backup", "--restore", tmp_path / "kb.zip", "--kb", "copy") == "1 document, 1 card.\n"
    assert said("reindex") == "Reindexed. The tree has 1 card.\n"
    assert "About 2 model calls" in said("add", "--estimate", write("b.md", article(1, sections=1)))
    assert run("purge", "a.jsonl")[::2] == (2, "knowtree: a purge cannot be undone; give --yes to go ahead\n")
    assert said("purge", "a.jsonl", "--yes").endswith("1 purged. The tree has 0 cards.\n")
