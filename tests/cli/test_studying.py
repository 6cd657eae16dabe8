import io
import json
import sys
from zipfile import is_zipfile


def test_review_takes_keys_and_keeps_each_grade(run, write, monkeypatch):
    def review(keys, *options):
        monkeypatch.setattr(sys, "stdin", io.StringIO(keys))
        return run("review", *options)[1]

    run("import", write("a.csv", "Front,Back\nWho owns it?,The town\n阀门在哪里？,门边\nWhen?,In May\n"))
    assert "The town" not in review("4q")
    said = review(" 1u 4 4 4", "--new", 2)
    assert "1 again (1 min), 2 hard (6 min), 3 good (10 min), 4 easy (8 d)" in said
    assert (
        said.count("\n  The town\n"),
        "2 reviewed. 0 due, 1 new, 2 for later. The next is due" in said,
    ) == (
        2,
        True,
    )
    assert json.loads(review("", "--json"))["card"]["question"] == "When?"

    run("import", write("a.csv", "Front,Back\nWho owns it?,The county\n"))
    assert "It was: Who owns it? → The town" in review(" ")


def test_an_exports_format_follows_its_files_name(run, write, tmp_path):
    run("import", write("a.tsv", "Who owns it?\tThe town\n"))
    assert [run("export", "-o", tmp_path / name)[0] for name in ("out.apkg", "out.csv")] == [0, 0]
    assert is_zipfile(tmp_path / "out.apkg")
    assert (tmp_path / "out.csv").read_bytes().startswith('\ufeff"question","answer"'.encode())
