"""200 clients of a fleet that is taking documents in: python -m benchmarks.soak [MINUTES]

Each client has a connection of its own, and rests for a random time between requests. The model and the
embedder are simulated. It exits 1 if any request fails.
"""

import asyncio
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import httpx
import numpy as np

from benchmarks import grown
from benchmarks.stand_ins import simulator_url
from tests import rig

CLIENTS, TENANTS = 200, 10
REST = 4  # seconds, on average
UPLOAD_EVERY = 1.5
READS = ("", "/documents", "/cards", "/usage", "/lesson", "/edits", "/usage/documents")
QUERIES = ("memory barrier", "how are interrupts handled", "PCI error recovery", "block device queue")


class Soak:
    def __init__(self, url, minutes):
        self.url, self.end = f"{url}/v1/kbs", time.monotonic() + 60 * minutes
        self.taken, self.errors = defaultdict(list), Counter()

    async def send(self, http, method, path, **options):
        started = time.monotonic()
        try:
            (await http.request(method, f"{self.url}/default{path}", **options)).raise_for_status()
        except httpx.HTTPError as error:
            self.errors[repr(error)[:200]] += 1
        self.taken[f"{method} {path or '/'}"].append(time.monotonic() - started)

    async def reader(self, key, chance):
        async with connection(key) as http:
            while await self.rested(chance.uniform(0, 2 * REST)):
                if chance.random() < 1 / 8:
                    await self.send(http, "POST", "/search", json={"query": chance.choice(QUERIES)})
                else:
                    await self.send(http, "GET", chance.choice(READS))

    async def writer(self, keys, files):
        for n, file in enumerate(files):
            if not await self.rested(UPLOAD_EVERY):
                return
            async with connection(keys[n % len(keys)]) as http:
                await self.send(
                    http, "POST", "/documents", params={"name": file.name}, content=file.read_bytes()
                )

    async def watcher(self, daemons):
        while await self.rested(60):
            sizes = (f"{name} {megabytes(d.process):,.0f} MB" for name, d in daemons.items())
            print(f"{sum(map(len, self.taken.values())):,} requests:", ", ".join(sizes), flush=True)

    async def rested(self, seconds):
        await asyncio.sleep(seconds)
        return time.monotonic() - seconds / 2 < self.end


def megabytes(process):
    return sum(one.memory_info().rss for one in (process, *process.children(recursive=True))) / 2**20


def connection(key):
    return httpx.AsyncClient(headers={"Authorization": f"Bearer {key}"}, timeout=60, verify=False)


async def run(fleet, minutes):
    held, unseen = grown.files(None)
    daemons = {"the API": fleet.api, "the workers": fleet.worker()}
    keys = [fleet.tenant(f"tenant{n}") for n in range(TENANTS)]
    for key, file in zip(keys, unseen, strict=False):
        fleet.kb(key).add(file)
    soak = Soak(fleet.url, minutes)
    readers = (soak.reader(keys[n % TENANTS], random.Random(n)) for n in range(CLIENTS))
    await asyncio.gather(*readers, soak.writer(keys, held), soak.watcher(daemons))
    for name, taken in sorted(soak.taken.items()):
        median, p95 = np.percentile(taken, [50, 95]) * 1000
        print(f"{name}: {len(taken):,}, median {median:,.0f} ms, p95 {p95:,.0f} ms")
    print(
        f"{fleet.sql('SELECT count(active_id) FROM document')[0][0]} documents are done;",
        f"errors: {dict(soak.errors)}",
    )
    return bool(soak.errors)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        rig.running_services(Path(folder, "services")) as services,
        rig.empty_store(services) as settings,
        simulator_url(0.5) as model,
        rig.Rig(
            Path(folder, "fleet"), settings | {"KNOWTREE_MODEL_URL": model, "KNOWTREE_MODEL": "simulated"}
        ) as rigged,
    ):
        sys.exit(asyncio.run(run(rigged, float(sys.argv[1]) if sys.argv[1:] else 10)))
