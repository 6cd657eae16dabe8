"""python -m benchmarks.peer PYTHON [FOLDER]

PYTHON is that of an environment with LightRAG. FOLDER holds prose as Markdown or text files.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from benchmarks import grown, texts
from benchmarks.peer import knowtree_side, plot
from benchmarks.stand_ins import SLOTS

LATENCY = 0.5
PEER_SIZES = grown.SIZES[:2]  # LightRAG would take hours to reach the last

python, source = sys.argv[1], Path(sys.argv[2]) if sys.argv[2:] else None
held, unseen = grown.files(source)
warm_up = unseen[:12]
probes = {size: unseen[12 + n :: 3] for n, size in enumerate(grown.SIZES)}  # new ones, which no cache has met


def lightrag(**task):
    # Threads that spin while idle would count as its CPU time.
    quiet = {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    task = json.dumps(task | {"tokenizer": texts.tokenizer_file()}, default=str).encode()
    command = [python, "-m", "benchmarks.peer.lightrag_side"]
    return json.loads(subprocess.check_output(command, input=task, env=os.environ | quiet))


def tokens(files):
    thousands = sum(texts.tokens(file.read_text("utf-8")) for file in files) / 1000
    spent = {"LightRAG": lightrag(measure="tokens", files=files)} | knowtree_side.tokens(files)
    print("Per 1,000 source tokens:  calls  prompt  output     all  with prefixes free and output × 4")
    for name, sums in spent.items():
        one = spent[name] = {what: count / thousands for what, count in sums.items()}
        weighted = one["prompt"] - one["prefix"] + 4 * one["output"]
        figures = (one["prompt"], one["output"], one["prompt"] + one["output"], weighted)
        print(f"  {name:<22}{one['calls']:7.2f}", *(f"{figure:7,.0f}" for figure in figures))
    return spent


def slots(files):
    taken = {
        "LightRAG": lightrag(measure="slots", files=files, slots=SLOTS, latency=LATENCY),
        "Knowtree": knowtree_side.slots(files, LATENCY, warm_up),
    }
    print(f"{len(files)} documents, with {SLOTS} slots at {LATENCY} s a call")
    for name, one in taken.items():
        busy = one["calls"] * LATENCY / SLOTS / one["seconds"]
        print(f"  {name}: {one['calls']:,} calls in {one['seconds']:.0f} s, {busy:.0%} busy")
    return taken


def growth():
    steps = [(held[start:end], probes[end]) for start, end in zip((0, *PEER_SIZES), PEER_SIZES, strict=False)]
    spent = {
        "LightRAG": dict(zip(PEER_SIZES, lightrag(measure="growth", steps=steps), strict=True)),
        "Knowtree": {size: knowtree_side.growth(source, size, probes[size], warm_up) for size in grown.SIZES},
    }
    print("Own CPU seconds for one document")
    for name, by_size in spent.items():
        for size, one in by_size.items():
            print(f"  {name}, among {size:,}: add {one['add']:.3f}, remove {one['remove']:.3f}")
    return spent


found = {"tokens": tokens(held[:100]), "slots": slots(held[:200]), "growth": growth()}
(texts.BUILD / "peer.json").write_text(json.dumps(found, indent=1))
plot.draw(found, texts.BUILD / "peer.png")
print(f"The plot is {texts.BUILD / 'peer.png'}")
