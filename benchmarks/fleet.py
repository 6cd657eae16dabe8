"""Fairness, throughput and the API's speed on a real fleet: python -m benchmarks.fleet [builtin|simulated]"""

import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median, quantiles

import httpx

from benchmarks.stand_ins import seconds, simulator_url
from infra.services import Services
from tests import rig
from tests.samples import EXAMPLES

QUEUED = 1000
PROBES = 7
_KINDS = "main spare upper lower inner outer hydraulic electric manual rotary copper steel".split()
_PARTS = (
    "pump valve filter boiler sensor motor cable gasket bearing nozzle fan compressor heater belt".split()
)
_PLACES = "kitchen cellar workshop tower laundry garage brewery dairy sawmill foundry harbour quarry".split()
_FACTS = [
    "weighs {} kg",
    "is inspected every {} days",
    "is rated at {} kW",
    "opens at {} kPa",
    "holds {} litres",
]


@contextmanager
def fleet_with(models: str, services: Services, scratch: Path) -> Iterator[rig.Rig]:
    """The simulated model takes half a second a call."""
    with ExitStack() as stack:
        settings, module = stack.enter_context(rig.empty_store(services)), "knowtree"
        if models == "simulated":
            url, module = stack.enter_context(simulator_url(0.5)), "tests.cli.quick"
            settings |= {"KNOWTREE_MODEL_URL": url, "KNOWTREE_MODEL": "simulated"}
        yield stack.enter_context(rig.Rig(scratch / models, settings, module))


def documents(scratch: Path) -> Path:
    """Made-up handbook pages of about 250 words, which give the built-in models some 20 cards each."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for seed in range(QUEUED):
        (folder / f"{seed}.md").write_text(handbook(seed))
    return folder


def handbook(seed: int) -> str:
    chance = random.Random(seed)

    def sentence() -> str:
        subject = f"The {chance.choice(_KINDS)} {chance.choice(_PARTS)} of the {chance.choice(_PLACES)}"
        return f"{subject} {chance.choice(_FACTS).format(chance.randint(2, 900))}."

    sections = (
        f"## {part.title()}s\n\n{' '.join(sentence() for _ in range(5))}" for part in chance.sample(_PARTS, 4)
    )
    return f"# Plant {seed}\n\n" + "\n\n".join(sections)


def fairness(fleet: rig.Rig, folder: Path, probe: Path) -> None:
    """Each probe is a new tenant's, so that no cache helps it. The workers are `make fleet`'s."""

    def probes(name: str) -> list[float]:
        kbs = [fleet.kb(fleet.tenant(f"{name}{number}")) for number in range(PROBES)]
        return [seconds(lambda kb=kb: kb.add(probe)) for kb in kbs]

    def unfinished() -> int:
        return fleet.sql("SELECT count(DISTINCT version_id) FROM job")[0][0]

    key = fleet.tenant("heavy")
    heavy = fleet.kb(key)
    print(f"  {QUEUED / seconds(lambda: heavy.add(folder, wait=False)):.0f} uploads a second from one client")
    for worker in [fleet.run(worker) for worker in fleet.fleet.workers()]:
        worker.wait()
    started, loaded = time.monotonic(), []
    fleet.kb(fleet.tenant("warm-up")).add(probe)
    for share in (1, 0.85):  # by then the backlog has spread to every stage
        while (left := unfinished()) > share * QUEUED:
            time.sleep(1)
        loaded.append((left, probes(f"at{left}-")))
    left = unfinished()
    print(f"  {(QUEUED - left) / (time.monotonic() - started) * 60:.0f} documents a minute")
    print(f"  cancelling the other {left} takes {seconds(heavy.cancel):.1f} s")
    while fleet.sql("SELECT id FROM job WHERE state <> 'failed' LIMIT 1"):
        time.sleep(1)
    assert heavy.check() == []

    idle = median(probes("idle"))
    print(f"  one document on the idle fleet: {idle:.2f} s")
    for left, taken in loaded:
        print(f"  behind {left:,}: median {median(taken) / idle:.1f}×, slowest {max(taken) / idle:.1f}×")
    with rig.client(f"{fleet.url}/v1", key) as client:
        reads(client)


def reads(client: httpx.Client) -> None:
    cards = client.get("/kbs/default").json()["cards"]
    for path in ("", "/documents", "/cards", "/usage", "/usage/documents", "/export"):
        count = 3 if path == "/export" else 40
        taken = [
            seconds(lambda path=path: client.get(f"/kbs/default{path}").raise_for_status())
            for _ in range(count)
        ]
        later = quantiles(taken[1:], n=20, method="inclusive")[-1]
        print(
            f"  GET {path or '/'}, {cards:,} cards: first {1000 * taken[0]:.0f} ms, p95 {1000 * later:.0f} ms"
        )


if __name__ == "__main__":
    for name in [name for name in os.environ if name.startswith("KNOWTREE_")]:
        del os.environ[name]
    with (
        tempfile.TemporaryDirectory() as temporary,
        rig.running_services(Path(temporary, "services")) as running,
    ):
        for kind in sys.argv[1:] or ("simulated", "builtin"):
            print(f"{kind} models")
            with fleet_with(kind, running, Path(temporary)) as started_fleet:
                fairness(started_fleet, documents(Path(temporary)), EXAMPLES / "sourdough-basics.md")
