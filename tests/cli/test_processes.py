"""Real processes: killed, interrupted, and two at once."""

import json
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from knowtree import KnowledgeBase
from tests.samples import EXAMPLES, article


def start(*arguments):
    command = [sys.executable, "-m", "tests.cli.quick", *map(str, arguments)]
    return subprocess.Popen(
        command, cwd=EXAMPLES.parent, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def finish(process):
    _, errors = process.communicate(timeout=120)
    return process.returncode, errors


def wait_for(condition, process):
    deadline = time.monotonic() + 60
    while not condition() and process.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def stored_prompts(home):
    if not any((home / "blobs").glob("*")):
        return set()
    with closing(sqlite3.connect(home / "knowtree.db")) as database:
        names = [name for (name,) in database.execute("SELECT trace FROM call")]
    return {json.loads(next(home.rglob(name)).read_text())["prompt"] for name in names}


@pytest.fixture
def folder(write, monkeypatch):
    monkeypatch.setenv("KNOWTREE_LEASE", "1")
    paths = [write(f"in/{number}.md", article(number)) for number in range(4)]
    return paths[0].parent


@pytest.mark.parametrize("calls", [0, 1, 6, 12, 15, 19])
def test_after_kill_9_the_same_command_finishes_and_repeats_no_stored_reply(calls, server, folder, tmp_path):
    home, server.latency = tmp_path / ".home", 0.05
    process = start("add", folder)
    wait_for(lambda: (home / "knowtree.db").exists() and len(server.exchanges) >= calls, process)
    process.kill()
    assert finish(process)[0] == -signal.SIGKILL

    paid, made = stored_prompts(home), len(server.exchanges)
    assert finish(start("add", folder)) == (0, "")
    assert not paid & {exchange.prompt for exchange in server.exchanges[made:]}
    with KnowledgeBase() as kb:
        assert kb.check() == []
        assert [(d.status, d.version, d.cards) for d in kb.status().documents] == [("ready", 1, 27)] * 4


def test_ctrl_c_says_how_to_go_on_and_holds_no_job(server, folder):
    server.fault = lambda exchange: "hang"
    process = start("add", folder)
    wait_for(lambda: len(server.exchanges) >= 8, process)
    process.send_signal(signal.SIGINT)
    status, errors = finish(process)
    assert (status, "knowtree retry" in errors, "Traceback" in errors) == (130, True, False)
    server.fault = lambda exchange: None
    assert finish(start("retry")) == (0, "")


def test_two_processes_on_a_new_store_both_succeed_and_see_each_others_cards(server, write):
    server.latency = 0.02
    shared = article(0)
    for side, seed in (("left", 1), ("right", 2)):
        write(f"{side}/own.md", article(seed))
        folder = write(f"{side}/shared.md", shared).parent
    processes = [start("add", folder.parent / side) for side in ("left", "right")]
    assert [finish(process) for process in processes] == [(0, "")] * 2
    with KnowledgeBase() as kb:
        assert kb.check() == []
        assert [document.status for document in kb.status().documents] == ["ready"] * 4
        assert kb.status().cards == 3 * 27


@pytest.mark.parametrize(
    "arguments", [["--help"], ["status"], ["usage"], ["export"], ["text", EXAMPLES / "sourdough-basics.md"]]
)
def test_light_commands_import_no_model_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "knowtree", *map(str, arguments)]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rsplit("|", 1)[-1].strip().split(".")[0] for line in log.splitlines()}
    assert "typer" in imported
    assert not imported & {
        "torch",
        "transformers",
        "sentence_transformers",
        "faiss",
        "textblob",
        "rjieba",
        "wordfreq",
        "httpx",
        "celery",
        "boto3",
        "psycopg",
        "fastapi",
    }
