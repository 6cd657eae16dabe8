"""The web app on 20,000 cards, in real Chromium: python -m benchmarks.app [HOME]

The knowledge base is made with the simulated model and embedder, and kept in HOME for the next run.
Every first view is of a server that has just started, in a browser with nothing cached.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.stand_ins import seconds, served
from infra.services import answers, free_ports
from knowtree import KnowledgeBase
from knowtree.models.embedder import Embedder
from simulator import embedder
from tests import rig
from tests.samples import article

DOCUMENTS, SECTIONS = 203, 11  # 99 cards each
STARTS = 5
FRAMES = """async (step) => {
  const viewport = document.querySelector(".viewport"), times = [];
  for (let n = 0; n < 240; n++) {
    if (step) viewport.scrollTop += step;
    else viewport.dispatchEvent(new WheelEvent("wheel", { ctrlKey: true, deltaY: n % 60 < 30 ? 5 : -5 }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, n) => time - times[n]);
}"""
UNTIL_SHOWN = """async () => {
  const isWhole = () => document.querySelector(".totals").textContent.includes("link");
  const times = [];
  for (const holds of [() => document.querySelector(".node.document"), isWhole]) {
    while (!holds()) await new Promise(requestAnimationFrame);
    await new Promise((done) => setTimeout(done));
    times.push(performance.now() / 1000);
  }
  return times;
}"""
UNTIL_DRAWN = """async ([selector, value]) => {
  const controls = [...document.querySelectorAll("button, input")];
  const target = controls.find((one) => [one.textContent, one.type].includes(selector));
  const started = performance.now();
  if (value === null) target.click();
  else Object.assign(target, { value }).dispatchEvent(new Event("input"));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""


def fill(home):
    with (
        mock.patch.object(Embedder, "embed", embedder.embed),
        served(home, latency=0) as kb,
        tempfile.TemporaryDirectory() as folder,
    ):
        files = [Path(folder, f"{seed}.md") for seed in range(len(kb.status().documents), DOCUMENTS)]
        for file in files:
            file.write_text(article(int(file.stem), SECTIONS))
        print(f"{kb.add(*files).cards:,} cards")


@contextmanager
def server(home):
    (port,) = free_ports(1)
    command = [sys.executable, "-m", "knowtree", "serve", "--port", str(port)]
    settings = os.environ | {"KNOWTREE_HOME": str(home)}
    with subprocess.Popen(
        command, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            rig.eventually(lambda: answers(f"http://127.0.0.1:{port}/healthz")(None))
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def opened(browser, url):
    """The page, and the seconds until it showed a map and until that held every card."""
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(url, wait_until="commit")
    return page, page.evaluate(UNTIL_SHOWN)


def first_views(browser, home):
    cold, warm = [], []
    for _ in range(STARTS):
        with server(home) as url:
            for times in (cold, warm):
                page, taken = opened(browser, url)
                times.append(taken)
                page.close()
    for name, times in (("a new server", cold), ("again", warm)):
        first, whole = np.transpose(times)
        print(f"{name}: first view {np.median(first):.2f} s (at most {max(first):.2f}),", end=" ")
        print(f"every card {np.median(whole):.2f} s")


def smoothness(page):
    acts = [
        ("Unfold", None),
        ("Unfold", None),
        *(("search", words) for words in ("b", "ba", "babax", "")),
        ("By topic", None),
        ("Unfold", None),
    ]
    print(
        "until drawn:",
        ", ".join(
            f"{' '.join(filter(None, act))} {page.evaluate(UNTIL_DRAWN, list(act)):.0f} ms" for act in acts
        ),
    )
    for name, step in (("scrolling", 40), ("flinging", 900), ("zooming", 0)):
        median, p95 = np.percentile(page.evaluate(FRAMES, step), [50, 95])
        print(f"{name}, all unfolded: a frame takes {median:.0f} ms, p95 {p95:.0f} ms")


def requests(url):
    """With a review for every card, which is the slowest case."""
    with rig.client(f"{url}/v1/kbs/default") as client:
        cards = random.Random(0).sample(client.get("/cards", params={"limit": 1000}).json()["items"], 20)
        calls = {
            "next card": lambda card: client.get("/lesson"),
            "grade": lambda card: client.post(f"/reviews/{card['id']}", json={"grade": "good"}),
            "open a card": lambda card: client.get(f"/cards/{card['id']}/wordings"),
            "its source": lambda card: client.post("/excerpt", json=card["sources"][0]),
        }
        for name, call in calls.items():
            times = [
                1000 * seconds(lambda card=card, call=call: call(card).raise_for_status()) for card in cards
            ]
            print(f"{name}: median {np.median(times):.0f} ms, at most {max(times):.0f} ms")


def review_all(home):
    from knowtree.library.studying import now
    from knowtree.shared.study import Grade, Review
    from knowtree.store.reviews import Reviews

    with KnowledgeBase(home=home) as kb:
        base, cards = kb._backend, kb.tree().cards
        if kb.lesson().new:
            with base.context.database.write() as transaction:
                for card in cards:
                    Reviews(transaction, base.base.id, "").add(
                        card.wordings, Review(now(), Grade.GOOD), now()
                    )


def main(home):
    fill(home)
    review_all(home)
    with rig.chromium() as browser, tempfile.TemporaryDirectory() as folder:
        first_views(browser, home)
        with server(home) as url:
            smoothness(opened(browser, url)[0])
            requests(url)
        with KnowledgeBase(home=home) as kb:
            for format in ("apkg", "csv", "html"):
                started = time.perf_counter()
                content = kb.export(format)
                print(f"export as {format}: {time.perf_counter() - started:.1f} s")
        (file := Path(folder, "map.html")).write_text(content, "utf-8")
        print(f"the exported file: first view {opened(browser, file.as_uri())[1][0]:.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "build/app").absolute())
