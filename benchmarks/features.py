"""Every feature through every interface: python -m benchmarks.features [DOCUMENTS [laptop|fleet]]

The knowledge base has simulated cards, and 50, 500 or 5,000 documents. New documents get the real embedder.
"""

import os
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from benchmarks import grown
from benchmarks.stand_ins import seconds, simulator_url
from infra.fleet import Fleet
from infra.services import free_ports
from knowtree import KnowledgeBase
from tests import rig

# A child's peak counts what its parent held, so the parent must be small.
_TIMER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**10)
"""
QUESTION = "How does the scheduler decide which task runs next?"
PAGED = (
    "",
    "/documents",
    "/documents?recent=true",
    "/documents?status=failed",
    "/cards",
    "/edits",
    "/usage/documents",
    "/removed",
    "/conversations",
)
OTHER = (
    "/usage",
    "/usage/days",
    "/lesson",
    "/reviews",
    "/cards/{card}",
    "/cards/{card}/wordings",
    "/documents/{name}",
    "/trace?document={name}",
    "/source?document={name}",
)


def features(new, card, backup):
    """Each as a command and as a call. They leave the knowledge base as they found it, but for an edit."""
    name = new.name
    yield "status", lambda kb: kb.status()
    yield "usage", lambda kb: kb.usage()
    yield "usage --by-document", lambda kb: kb.usage_by_document()
    yield f"add --estimate {new}", lambda kb: kb.estimate(new)
    yield f"add {new}", lambda kb: kb.add(new)
    yield f"versions {name}", lambda kb: kb.versions(name)
    yield f"diff {name}", lambda kb: kb.diff(name)
    yield f"card edit {card} --answer Another", lambda kb: kb.edit_card(card, answer="Another")
    yield "edits", lambda kb: kb.edits()
    yield f"search '{QUESTION}'", lambda kb: kb.search(QUESTION)
    yield f"ask '{QUESTION}'", lambda kb: kb.ask(QUESTION)
    yield "graph show scheduler", lambda kb: kb.facts("scheduler")
    yield "review --json", lambda kb: kb.lesson()
    yield f"remove {name}", lambda kb: kb.remove(name)
    yield f"restore {name}", lambda kb: kb.restore(name)
    yield f"purge --yes {name}", lambda kb: kb.purge(name)
    for format in ("json", "html", "apkg", "graphml"):
        yield f"export --format {format}", lambda kb, format=format: kb.export(format)
    yield "check", lambda kb: kb.check()
    yield f"backup {backup}", lambda kb: kb.backup(backup)


def command(line, module="knowtree"):
    """Its seconds, and its peak memory in MB."""
    arguments = [sys.executable, "-m", module, *shlex.split(line)]
    done = subprocess.run([sys.executable, "-c", _TIMER, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return tuple(map(float, done.stdout.split()))


def peak(daemon):
    """In MB, of its largest process. Only Linux tells."""
    processes = (daemon.process, *daemon.process.children(recursive=True))
    files = (Path(f"/proc/{one.pid}/status").read_text() for one in processes)
    return max(int(text.split("VmHWM:")[1].split()[0]) for text in files if "VmHWM:" in text) / 2**10


def routes(url, key, card, name):
    with rig.client(f"{url}/v1/kbs", key) as client:
        for path in (*PAGED, *OTHER):
            filled = "/default" + path.format(card=card, name=name)
            first, *later = (
                1000 * seconds(lambda p=filled: client.get(p).raise_for_status()) for _ in range(21)
            )
            print(f"  GET {path or '/':<28} first {first:6,.0f} ms, p95 {np.percentile(later, 95):5,.0f} ms")


def report(line, figures):
    print(f"  {line.split(' /')[0][:30]:<32}{figures}")


def calls(title, kb, listed):
    print(title)
    for line, call in listed:
        report(line, f"{seconds(lambda call=call: call(kb)):7.2f} s")


def laptop(home, listed, card, name):
    os.environ["KNOWTREE_HOME"] = str(home)
    print("Commands")
    for line, _ in listed:
        report(line, "{:7.2f} s {:6,.0f} MB".format(*command(line)))
    with KnowledgeBase() as kb:
        calls("Python, in one process", kb, listed)
    (port,) = free_ports(1)
    server = Fleet(
        home.parent, {name: value for name, value in os.environ.items() if name.startswith("KNOWTREE_")}
    ).api(port)
    with ExitStack() as stack:
        stack.callback(server.start().kill)
        server.wait(60)
        print("Routes")
        routes(f"http://127.0.0.1:{port}", None, card, name)


def fleet(home, listed, card, name):
    with KnowledgeBase(home=home) as kb:
        kb.backup(backup := home.parent / "all.zip")
    models = {name: value for name, value in os.environ.items() if name.startswith("KNOWTREE_")}
    with (
        rig.running_services(home.parent / "services") as services,
        rig.empty_store(services) as settings,
        rig.Rig(home.parent / "fleet", settings | models, "knowtree") as running,
    ):
        worker, kb = running.worker(processes=1), running.kb(key := running.tenant("acme"))
        worker.wait()
        print(f"Restoring the backup takes {seconds(lambda: kb.restore_backup(backup)):.0f} s")
        running.sql("ANALYZE")  # as PostgreSQL would within a minute
        calls("Python, as the fleet's client", kb, listed)
        print("The fleet's routes")
        routes(running.url, key, card, name)
        print(f"Peak memory: the API {peak(running.api):,.0f} MB, a worker {peak(worker):,.0f} MB")


def main(size, *kinds):
    held, unseen = grown.files(None)
    for kind in kinds or ("laptop", "fleet"):
        with grown.copy(None, size) as home, simulator_url(0) as url:
            os.environ.update(
                KNOWTREE_MODEL_URL=url, KNOWTREE_MODEL="simulated", KNOWTREE_ANSWER_MODEL="builtin"
            )
            with KnowledgeBase(home=home) as kb:
                card, name = kb._backend.cards(None, 1, held[7].name, None).items[0].id, held[7].name
                print(f"{size:,} documents, {kb._backend.summary().cards:,} cards")
            listed = list(features(unseen[-1], card, home.parent / "backup.zip"))
            {"laptop": laptop, "fleet": fleet}[kind](home, listed, card, name)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else grown.SIZES[0], *sys.argv[2:])
