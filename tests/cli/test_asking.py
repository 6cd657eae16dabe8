import json

import pytest

from tests.samples import MANUALS, article

QUESTION = "Where is the P7 positioner located?"


@pytest.fixture
def manual(run):
    for version in ("v1", "v2"):
        assert run("add", MANUALS / version / "cv-200.md", "--name", "cv-200.md", "--no-cards")[0] == 0
    return run


def lines(output):
    return [json.loads(line) for line in output.split("\n")[:-1]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_search_prints_a_line_for_each_query_of_a_file(manual, write, encoding):
    file = write("queries.txt", "compressor K3\r\n\r\n  sticking stem 阀杆 \r\n".encode(encoding))
    status, output, _ = manual("search", "--queries", file, "-k", 2, "--json")
    first, second = lines(output)
    assert (status, first["query"], second["query"], len(first["results"])) == (
        0,
        "compressor K3",
        "sticking stem 阀杆",
        2,
    )
    assert first["results"][0].keys() >= {"document", "name", "text", "page", "score"}
    assert "Sticking stem" in second["results"][0]["text"]
    assert first["results"][0]["score"] >= first["results"][1]["score"]


def test_ask_cites_the_version_that_was_named(manual, write):
    file = write("questions.txt", "What if the supply pressure falls?\nWho wrote Hamlet?\n")
    status, output, _ = manual(
        "ask", "--questions", file, "--document", "cv-200.md", "--version", 1, "--json"
    )
    known, unknown = lines(output)
    (citation,) = known["citations"]
    assert (status, citation["version"], citation["page"], "0.4 MPa" in citation["quote"]) == (
        0,
        1,
        None,
        True,
    )
    assert (unknown["status"], unknown["answer"], unknown["citations"]) == ("unknown", None, [])


def test_an_answer_shows_the_triple_that_feedback_can_strike(manual, tmp_path):
    _, output, trace = manual("ask", QUESTION, "--trace", "--conversation", "chat")
    assert [line.split()[0] for line in trace.splitlines()] == ["retriever", "verifier", "synthesizer"]
    assert "cv-200.md, version 2" in output and output in manual("conversation", "show", "chat")[1]
    (triple,) = (line.split()[0] for line in output.splitlines() if "—located_in→" in line)
    assert triple in manual("graph", "show", "P7 positioner")[1]
    assert manual("graph", "strike", triple)[0] == manual("graph", "alias", "P7", "pilot")[0] == 0
    assert triple not in manual("graph", "show", "P7 positioner")[1]
    assert [edit["kind"] for edit in json.loads(manual("edits", "--json")[1])] == ["strike", "alias"]
    manual("export", "-o", file := tmp_path / "kb.graphml")
    assert "pilot" in file.read_text("utf-8")


def test_wrong_usage_and_bad_files_are_named_before_anything_is_run(manual, write):
    long = write("long.txt", "fine\n" + "a" * 2001)
    assert [manual(*words)[0] for words in (["search"], ["ask", "a", "--questions", long], ["ask", " "])] == [
        2,
        2,
        2,
    ]
    assert manual("search", "--queries", long)[:3] == (
        1,
        "",
        "knowtree: long.txt: line 2 is longer than 2,000 characters\n",
    )
    assert "no document is called nope" in manual("ask", "a", "--document", "nope")[2]


def test_eval_scores_by_type_and_exits_1_on_a_regression(manual, write, tmp_path):
    cases = [
        {"type": "place", "question": QUESTION, "answer": "Cabinet B", "documents": ["cv-200.md", "gone.md"]},
        {
            "type": "old",
            "question": "What if the supply pressure falls?",
            "version": 1,
            "document": "cv-200.md",
        }
        | {"evidence": ["0.4 MPa"], "never": ["0.5 MPa"]},
        {"type": "none", "question": "Who wrote Hamlet?", "evidence": []},
    ]
    file, saved = (
        write("cases.jsonl", "".join(json.dumps(case) + "\n" for case in cases)),
        tmp_path / "run.json",
    )
    manual(
        "add", write("gone.md", "Who wrote this about the P7?"), write("other.md", article(1)), "--no-cards"
    )
    status, output, _ = manual("eval", "answers", file, "--save", saved, "--json")
    summary = json.loads(output)["summary"]
    quality = {name: summary["place"][name] for name in ("recall", "joint_hit", "cited", "exact_match", "f1")}
    assert (status, quality) == (
        0,
        {"recall": 1, "joint_hit": 1, "cited": 0, "exact_match": 0, "f1": pytest.approx(4 / 9)},
    )
    assert (summary["old"]["cited"], summary["none"]["cited"], summary["all"]["questions"]) == (1, 0, 3)
    assert summary["all"]["ask_p95"] >= summary["all"]["ask_p50"] > 0

    manual("remove", "gone.md")
    before = saved.read_bytes()
    status, output, errors = manual("eval", "answers", file, "--baseline", saved, "--save", saved)
    assert (status, "recall@5" in output, saved.read_bytes()) == (1, True, before)
    assert "Regression in place: recall went from 1.000 to 0.500" in errors and "none" not in errors
    assert manual("eval", "answers", file, "--baseline", saved, "--tolerance", 1)[0] == 0
    assert manual("eval", "answers", file, "--baseline", saved, "-k", 3)[0] == 2
    assert "no run" in manual("eval", "answers", file, "--baseline", file)[2]
    assert 'bad.jsonl: line 1: "question"' in manual("eval", "answers", write("bad.jsonl", "{}"))[2]
